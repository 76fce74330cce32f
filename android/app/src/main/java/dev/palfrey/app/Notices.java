package dev.palfrey.app;

import android.app.Notification;
import android.app.NotificationChannel;
import android.app.NotificationManager;
import android.app.PendingIntent;
import android.content.Context;
import android.text.TextUtils;
import dev.palfrey.core.Device;
import dev.palfrey.core.Notifier;
import java.util.Arrays;

/** Palfrey's notification channels, and the hosts' notices. */
final class Notices implements Notifier {
    static final String LINK = "link";
    static final String DRAFTS = "drafts";
    private static final String NOTICES = "notices";

    private final Context context;
    private final NotificationManager manager;

    Notices(Context context) {
        this.context = context;
        manager = context.getSystemService(NotificationManager.class);
    }

    static void createChannels(Context context) {
        NotificationChannel link = channel(context, LINK, R.string.channel_link, NotificationManager.IMPORTANCE_LOW);
        link.setShowBadge(false);
        context.getSystemService(NotificationManager.class).createNotificationChannels(Arrays.asList(link,
                channel(context, NOTICES, R.string.channel_notices, NotificationManager.IMPORTANCE_HIGH),
                channel(context, DRAFTS, R.string.channel_drafts, NotificationManager.IMPORTANCE_HIGH)));
    }

    static NotificationChannel channel(Context context, String id, int name, int importance) {
        return new NotificationChannel(id, context.getString(name), importance);
    }

    static Notification.Builder builder(Context context, String channel, String title, String body) {
        Notification.Builder builder = new Notification.Builder(context, channel)
                .setSmallIcon(R.drawable.horse)
                .setColor(context.getColor(R.color.brand))
                .setContentTitle(title)
                .setShowWhen(true)
                // Android would otherwise make buttons out of links in an agent's words.
                .setAllowSystemGeneratedContextualActions(false);
        if (TextUtils.isEmpty(body)) return builder;
        return builder.setContentText(body).setStyle(new Notification.BigTextStyle().bigText(body));
    }

    static Notification.Action button(Context context, int label, PendingIntent intent) {
        return new Notification.Action.Builder(null, context.getString(label), intent).build();
    }

    /** Android drops a notification on a blocked channel without a word. */
    static void requireOpen(Context context, String id) throws Device.Failure {
        NotificationChannel channel = context.getSystemService(NotificationManager.class).getNotificationChannel(id);
        if (channel.getImportance() == NotificationManager.IMPORTANCE_NONE) {
            throw new Device.Failure("The owner has blocked Palfrey's \"" + channel.getName() + "\" notifications.");
        }
    }

    @Override
    public void show(Shown shown) {
        Notification.Builder builder = builder(context, NOTICES, shown.title, shown.body)
                .setContentIntent(MainActivity.opening(context, shown.hash))
                .setAutoCancel(true);
        if (shown.run != null) {
            // A watch could press the buttons while the phone is locked.
            builder.setLocalOnly(true)
                    .addAction(button(context, R.string.confirm, DecideActivity.deciding(context, shown, true)))
                    .addAction(button(context, R.string.abort, DecideActivity.deciding(context, shown, false)));
        }
        manager.notify(shown.tag, 0, builder.build());
    }

    @Override
    public void cancel(String tag) {
        manager.cancel(tag, 0);
    }
}
