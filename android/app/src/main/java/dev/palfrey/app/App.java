package dev.palfrey.app;

import android.app.Application;
import android.content.Context;
import android.os.Handler;
import android.os.Looper;
import android.util.Log;
import dev.palfrey.core.Core;
import dev.palfrey.core.Status;

/** The process. It owns the core, since a receiver or the page can need that while the service is not running. */
public final class App extends Application {
    private final Handler main = new Handler(Looper.getMainLooper());
    private Core core;
    private Alarm alarm;
    private Status status;
    private LinkService service;
    /** Whether the owner is looking at the page, when Android lets the app start another's activity. */
    volatile boolean isInFront;

    static App of(Context context) {
        return (App) context.getApplicationContext();
    }

    static void log(String message, Throwable cause) {
        Log.w("Palfrey", message, cause);
    }

    @Override
    public void onCreate() {
        super.onCreate();
        Notices.createChannels(this);
        alarm = new Alarm(this);
        core = new Core(new AndroidPlatform(this, alarm));
        core.onStatus(latest -> main.post(() -> {
            status = latest;
            reviewService();
        }));
        core.start();
    }

    Core core() {
        return core;
    }

    Alarm alarm() {
        return alarm;
    }

    /** The service says when it is in the foreground, and with null when it has gone. */
    void attach(LinkService running) {
        service = running;
        if (running != null) reviewService();
    }

    /** Keeps the service running for as long as a host is paired. Call it on the main thread. */
    void reviewService() {
        if (status == null) return;
        if (service != null) service.follow(status);
        else if (status.hosts > 0) LinkService.start(this);
    }
}
