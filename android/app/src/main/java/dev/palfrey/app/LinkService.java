package dev.palfrey.app;

import android.app.Notification;
import android.app.NotificationManager;
import android.app.Service;
import android.content.BroadcastReceiver;
import android.content.Context;
import android.content.Intent;
import android.content.IntentFilter;
import android.content.pm.ServiceInfo;
import android.os.IBinder;
import android.os.PowerManager;
import dev.palfrey.core.Status;

/** Keeps the process alive and its network open, and tells the core what it can't notice by itself. */
public final class LinkService extends Service {
    private static final int NOTIFICATION = 1;

    private NetworkWatch networks;
    private final BroadcastReceiver awoken = new BroadcastReceiver() {
        @Override
        public void onReceive(Context context, Intent intent) {
            App.of(context).core().wake();
        }
    };

    static void start(Context context) {
        try {
            context.startForegroundService(new Intent(context, LinkService.class));
        } catch (IllegalStateException refused) {
            App.log("Android won't start the service until the app is opened or exempt from battery optimisation", refused);
        }
    }

    @Override
    public void onCreate() {
        networks = new NetworkWatch(this, App.of(this).core()::networkChanged);
        // Only the system can send these, so Android 14 asks for no export flag.
        IntentFilter filter = new IntentFilter(Intent.ACTION_SCREEN_ON);
        filter.addAction(PowerManager.ACTION_DEVICE_IDLE_MODE_CHANGED);
        registerReceiver(awoken, filter);
        Heartbeat.schedule(this);
    }

    @Override
    public int onStartCommand(Intent intent, int flags, int startId) {
        try {
            startForeground(NOTIFICATION, notification(getString(R.string.connecting)),
                    ServiceInfo.FOREGROUND_SERVICE_TYPE_CONNECTED_DEVICE);
        } catch (IllegalStateException refused) {
            App.log("Android refused to bring the service back to the foreground", refused);
            stopSelf();
            return START_NOT_STICKY;
        }
        App.of(this).attach(this);
        return START_STICKY;
    }

    void follow(Status status) {
        if (status.hosts == 0) {
            App.of(this).attach(null);
            stopSelf();
            return;
        }
        String text = status.connected == 0 ? getString(R.string.connecting)
                : status.connected == status.hosts ? getString(R.string.connected)
                : getString(R.string.connected_to_some, status.connected, status.hosts);
        getSystemService(NotificationManager.class).notify(NOTIFICATION, notification(text));
    }

    private Notification notification(String text) {
        return Notices.builder(this, Notices.LINK, text, null)
                .setContentIntent(MainActivity.opening(this, null))
                .setOngoing(true)
                .setShowWhen(false)
                .build();
    }

    @Override
    public void onDestroy() {
        App.of(this).attach(null);
        Heartbeat.cancel(this);
        unregisterReceiver(awoken);
        networks.close();
    }

    @Override
    public IBinder onBind(Intent intent) {
        return null;
    }
}
