package dev.palfrey.app;

import android.app.AlarmManager;
import android.app.PendingIntent;
import android.content.BroadcastReceiver;
import android.content.Context;
import android.content.Intent;
import android.os.PowerManager;
import android.os.SystemClock;

/** Wakes the core during sleep, when its timers stand still and it would neither ping nor notice a dead line. */
public final class Heartbeat extends BroadcastReceiver {
    /**
     * An inexact alarm needs no permission, and can be late by three quarters of this. That is still within the 150 seconds
     * after which a host hangs up. Doze spaces it further apart, unless the app is exempt from battery optimisation.
     */
    private static final long PERIOD_MILLIS = 75_000;
    private static final long HANDOVER_MILLIS = 1_000;

    static void schedule(Context context) {
        context.getSystemService(AlarmManager.class).setAndAllowWhileIdle(
                AlarmManager.ELAPSED_REALTIME_WAKEUP, SystemClock.elapsedRealtime() + PERIOD_MILLIS, intent(context));
    }

    static void cancel(Context context) {
        context.getSystemService(AlarmManager.class).cancel(intent(context));
    }

    private static PendingIntent intent(Context context) {
        return PendingIntent.getBroadcast(context, 0, new Intent(context, Heartbeat.class), PendingIntent.FLAG_IMMUTABLE);
    }

    @Override
    public void onReceive(Context context, Intent intent) {
        // The alarm's own lock ends with this method, before the core's thread has taken one.
        context.getSystemService(PowerManager.class)
                .newWakeLock(PowerManager.PARTIAL_WAKE_LOCK, "palfrey:ping")
                .acquire(HANDOVER_MILLIS);
        schedule(context);
        App.of(context).core().wake();
        App.of(context).reviewService();
    }
}
