package dev.palfrey.app;

import android.app.Notification;
import android.content.pm.PackageManager;
import android.os.BadParcelableException;
import android.provider.Telephony;
import android.service.notification.NotificationListenerService;
import android.service.notification.StatusBarNotification;

/** Hands other apps' notifications to the core. */
public final class NotificationListener extends NotificationListenerService {
    private static final int NOT_NEWS =
            Notification.FLAG_ONGOING_EVENT | Notification.FLAG_FOREGROUND_SERVICE | Notification.FLAG_GROUP_SUMMARY;

    @Override
    public void onListenerConnected() {
        App.of(this).core().permissionsChanged();
    }

    @Override
    public void onListenerDisconnected() {
        App.of(this).core().permissionsChanged();
    }

    @Override
    public void onNotificationPosted(StatusBarNotification posted) {
        String from = posted.getPackageName();
        Notification notification = posted.getNotification();
        if (from.equals(getPackageName()) || (notification.flags & NOT_NEWS) != 0) return;
        // An SMS has its own switch, which the SMS app's notification would get around.
        if (from.equals(Telephony.Sms.getDefaultSmsPackage(this))) return;
        String title;
        String text;
        try {
            title = text(notification, Notification.EXTRA_TITLE);
            text = text(notification, Notification.EXTRA_BIG_TEXT);
            if (text.isEmpty()) text = text(notification, Notification.EXTRA_TEXT);
        } catch (BadParcelableException unreadable) {
            App.log("Could not read a notification", unreadable);
            return;
        }
        if (title.isEmpty() && text.isEmpty()) return;
        App.of(this).core().notificationPosted(posted.getKey(), from, appName(from), title, text);
    }

    @Override
    public void onNotificationRemoved(StatusBarNotification removed) {
        App.of(this).core().notificationRemoved(removed.getKey());
    }

    private static String text(Notification notification, String key) {
        return notification.extras.getCharSequence(key, "").toString();
    }

    private String appName(String packageName) {
        try {
            return getPackageManager().getApplicationInfo(packageName, 0).loadLabel(getPackageManager()).toString();
        } catch (PackageManager.NameNotFoundException hidden) {
            return packageName;
        }
    }
}
