package dev.palfrey.app;

import android.app.Notification;
import android.app.NotificationChannel;
import android.app.NotificationManager;
import android.app.PendingIntent;
import android.content.BroadcastReceiver;
import android.content.Context;
import android.content.Intent;
import android.os.Handler;
import android.os.Looper;
import dev.palfrey.core.Device;

/** The one alarm that can be ringing. A second takes the place of the first. */
public final class Alarm {
    private static final long LIMIT_MILLIS = 5 * 60_000;
    private static final String CHANNEL = "alarms";
    private static final int NOTIFICATION = 2;

    private final Context context;
    private final NotificationManager notifications;
    private final Handler main = new Handler(Looper.getMainLooper());
    private final Runnable timeUp = this::stop;
    private Siren siren;
    private Runnable onStop;

    Alarm(Context context) {
        this.context = context;
        notifications = context.getSystemService(NotificationManager.class);
    }

    synchronized void ring(String title, String description) throws Device.Failure {
        // Not made at the start, since Android ignores the wish to bypass Do Not Disturb until the app has access to it.
        NotificationChannel channel = Notices.channel(context, CHANNEL, R.string.channel_alarms,
                NotificationManager.IMPORTANCE_HIGH);
        channel.setBypassDnd(true);
        channel.setSound(null, null);
        notifications.createNotificationChannel(channel);
        Notices.requireOpen(context, CHANNEL);

        main.removeCallbacks(timeUp);
        main.postDelayed(timeUp, LIMIT_MILLIS);
        if (siren == null) siren = new Siren(context);
        siren.start(LIMIT_MILLIS);
        PendingIntent screen = AlarmActivity.showing(context, title, description);
        PendingIntent stop = PendingIntent.getBroadcast(context, 0,
                new Intent(context, Stop.class).addFlags(Intent.FLAG_RECEIVER_FOREGROUND), PendingIntent.FLAG_IMMUTABLE);
        // An update of a notification does not open its screen again.
        notifications.cancel(NOTIFICATION);
        notifications.notify(NOTIFICATION, Notices.builder(context, CHANNEL, title, description)
                .setCategory(Notification.CATEGORY_ALARM)
                .setFullScreenIntent(screen, true)
                .setContentIntent(screen)
                .setDeleteIntent(stop)
                .addAction(Notices.button(context, R.string.stop, stop))
                .setOngoing(true)
                .build());
    }

    synchronized void stop() {
        main.removeCallbacks(timeUp);
        notifications.cancel(NOTIFICATION);
        if (siren != null) siren.stop();
        siren = null;
        if (onStop != null) main.post(onStop);
        onStop = null;
    }

    /** Runs this on the main thread when the alarm stops, or now if it has. */
    synchronized void whenStopped(Runnable action) {
        if (siren == null) main.post(action);
        else onStop = action;
    }

    public static final class Stop extends BroadcastReceiver {
        @Override
        public void onReceive(Context context, Intent intent) {
            App.of(context).alarm().stop();
        }
    }
}
