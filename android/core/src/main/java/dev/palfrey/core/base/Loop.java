package dev.palfrey.core.base;

import dev.palfrey.core.Platform;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** The one thread that owns all of the core's state, and workers for what would block it. */
public final class Loop {
    public interface Job {
        void run() throws Exception;
    }

    /** A timer or a hold. Ending it twice does no harm. */
    public interface Lease {
        void end();
    }

    public static final Lease NONE = () -> {};

    public final Platform platform;
    private final ScheduledThreadPoolExecutor thread = new ScheduledThreadPoolExecutor(1, named("palfrey-core"));
    private final ExecutorService workers = Executors.newCachedThreadPool(named("palfrey-worker"));
    private final Set<Object> holds = new HashSet<>();
    private boolean isStopped;

    public Loop(Platform platform) {
        this.platform = platform;
        thread.setRemoveOnCancelPolicy(true);
        thread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    }

    private static ThreadFactory named(String name) {
        return task -> {
            Thread made = new Thread(task, name);
            made.setDaemon(true);
            return made;
        };
    }

    /** From any thread. Jobs run in the order in which they were posted. */
    public void post(Job job) {
        after(0, job);
    }

    public Lease after(long millis, Job job) {
        try {
            Runnable task = () -> {
                if (!isStopped) attempt(job);
            };
            ScheduledFuture<?> timer = thread.schedule(task, millis, TimeUnit.MILLISECONDS);
            return () -> timer.cancel(false);
        } catch (RejectedExecutionException stopped) {
            return NONE;
        }
    }

    /** Runs it on a worker, from where it must post whatever touches the state. */
    public void work(Job job) {
        workers.execute(() -> attempt(job));
    }

    /** Runs it now, and logs a failure, so that one part's fault stops no other. */
    public void attempt(Job job) {
        try {
            job.run();
        } catch (Exception cause) {
            platform.log("A step of the core failed.", cause);
        }
    }

    /** Keeps the phone awake until it is ended. The limit is there so that a silent host can't drain the battery. */
    public Lease hold(long atMostMillis) {
        Object hold = new Object();
        if (holds.isEmpty()) platform.stayAwake(true);
        holds.add(hold);
        Lease limit = after(atMostMillis, () -> release(hold));
        return () -> {
            limit.end();
            // Later, so that the work that follows from this one can take over with no gap.
            post(() -> release(hold));
        };
    }

    private void release(Object hold) {
        if (holds.remove(hold) && holds.isEmpty()) platform.stayAwake(false);
    }

    public long now() {
        return platform.clock().elapsedMillis();
    }

    public void stop() {
        isStopped = true;
        if (!holds.isEmpty()) platform.stayAwake(false);
        holds.clear();
        thread.shutdown();
        workers.shutdown();
    }
}
