package dev.palfrey.app;

import android.Manifest.permission;
import android.app.NotificationManager;
import android.content.ComponentName;
import android.content.Context;
import android.content.Intent;
import android.content.pm.PackageManager;
import android.net.Uri;
import android.os.Build;
import android.os.PowerManager;
import android.provider.Settings;
import dev.palfrey.core.Capability;
import java.util.Arrays;

/** What Android must allow, each by one dialog or one screen of its settings. */
enum Grant {
    /** The owner can choose the approximate position, so only the first is required. */
    LOCATION(permission.ACCESS_COARSE_LOCATION, permission.ACCESS_FINE_LOCATION),
    /** Since Android 11 this is ignored unless it is asked for alone, after the one above. */
    BACKGROUND_LOCATION(permission.ACCESS_BACKGROUND_LOCATION),
    CONTACTS(permission.READ_CONTACTS, permission.WRITE_CONTACTS),
    CALENDAR(permission.READ_CALENDAR, permission.WRITE_CALENDAR),
    SEND_SMS(permission.SEND_SMS),
    RECEIVE_SMS(permission.RECEIVE_SMS),
    POST_NOTIFICATIONS,
    READ_NOTIFICATIONS,
    DO_NOT_DISTURB,
    FULL_SCREEN,
    BATTERY;

    private static final int ANDROID_14 = 34;

    /** Empty for those that have a {@link #screen}. */
    final String[] permissions;

    Grant(String... permissions) {
        this.permissions = permissions;
    }

    /** Null if the capability has all that it needs. */
    static Grant firstMissing(Context context, Capability capability) {
        for (Grant grant : neededBy(capability)) {
            if (!grant.isHeld(context)) return grant;
        }
        return null;
    }

    private static Grant[] neededBy(Capability capability) {
        switch (capability) {
            case LOCATION: return new Grant[] {LOCATION, BACKGROUND_LOCATION};
            case CONTACTS: return new Grant[] {CONTACTS};
            case CALENDAR: return new Grant[] {CALENDAR};
            case SMS_SEND: return new Grant[] {SEND_SMS};
            case SMS_READ: return new Grant[] {RECEIVE_SMS};
            case EMAIL: return new Grant[] {POST_NOTIFICATIONS};
            case ALARM: return new Grant[] {POST_NOTIFICATIONS, FULL_SCREEN, DO_NOT_DISTURB};
            case RINGER: return new Grant[] {DO_NOT_DISTURB};
            case NOTIFICATIONS: return new Grant[] {READ_NOTIFICATIONS};
            case BATTERY: return new Grant[0];
            default: throw new IllegalArgumentException(capability.name());
        }
    }

    boolean isHeld(Context context) {
        NotificationManager notifications = context.getSystemService(NotificationManager.class);
        switch (this) {
            case LOCATION: return has(context, permissions[0]);
            case POST_NOTIFICATIONS: return notifications.areNotificationsEnabled();
            case READ_NOTIFICATIONS:
                return notifications.isNotificationListenerAccessGranted(new ComponentName(context, NotificationListener.class));
            case DO_NOT_DISTURB: return notifications.isNotificationPolicyAccessGranted();
            case FULL_SCREEN: return Build.VERSION.SDK_INT < ANDROID_14 || canUseFullScreen(notifications);
            case BATTERY: return context.getSystemService(PowerManager.class)
                    .isIgnoringBatteryOptimizations(context.getPackageName());
            default: return Arrays.stream(permissions).allMatch(name -> has(context, name));
        }
    }

    Intent screen(Context context) {
        Uri app = Uri.fromParts("package", context.getPackageName(), null);
        switch (this) {
            // The screen works on every version, and after a refusal, where the dialog of Android 13 does not.
            case POST_NOTIFICATIONS:
                return new Intent(Settings.ACTION_APP_NOTIFICATION_SETTINGS)
                        .putExtra(Settings.EXTRA_APP_PACKAGE, context.getPackageName());
            case READ_NOTIFICATIONS: return new Intent(Settings.ACTION_NOTIFICATION_LISTENER_SETTINGS);
            case DO_NOT_DISTURB: return new Intent(Settings.ACTION_NOTIFICATION_POLICY_ACCESS_SETTINGS);
            case FULL_SCREEN: return new Intent("android.settings.MANAGE_APP_USE_FULL_SCREEN_INTENT", app);
            case BATTERY: return new Intent(Settings.ACTION_REQUEST_IGNORE_BATTERY_OPTIMIZATIONS, app);
            default: return appInfo(context);
        }
    }

    static Intent appInfo(Context context) {
        return new Intent(Settings.ACTION_APPLICATION_DETAILS_SETTINGS, Uri.fromParts("package", context.getPackageName(), null));
    }

    private static boolean has(Context context, String name) {
        return context.checkSelfPermission(name) == PackageManager.PERMISSION_GRANTED;
    }

    /** By reflection, since the app is compiled against API 29. */
    private static boolean canUseFullScreen(NotificationManager notifications) {
        try {
            return (Boolean) NotificationManager.class.getMethod("canUseFullScreenIntent").invoke(notifications);
        } catch (ReflectiveOperationException failure) {
            App.log("Could not ask about full-screen intents", failure);
            return false;
        }
    }
}
