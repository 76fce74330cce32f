package dev.palfrey.app;

import android.content.Context;
import android.content.pm.PackageManager;
import android.os.PowerManager;
import android.os.SystemClock;
import android.telephony.TelephonyManager;
import android.text.TextUtils;
import dev.palfrey.core.Clock;
import dev.palfrey.core.Device;
import dev.palfrey.core.KeyWrapper;
import dev.palfrey.core.Notifier;
import dev.palfrey.core.Platform;
import dev.palfrey.core.Storage;
import java.net.InetAddress;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Locale;

/** Gathers what the core needs from Android. */
final class AndroidPlatform implements Platform, Clock {
    /** So that work which never ends can't flatten the battery. */
    private static final long LONGEST_WORK_MILLIS = 3 * 60_000;

    private final Context context;
    private final Storage storage;
    private final KeyWrapper keyWrapper = new KeystoreWrapper();
    private final Device device;
    private final Notifier notifier;
    private final PowerManager.WakeLock working;

    AndroidPlatform(Context context, Alarm alarm) {
        this.context = context;
        storage = new PrivateFiles(context.getNoBackupFilesDir().toPath().resolve("core"));
        device = new AndroidDevice(context, alarm);
        notifier = new Notices(context);
        working = context.getSystemService(PowerManager.class).newWakeLock(PowerManager.PARTIAL_WAKE_LOCK, "palfrey:work");
        working.setReferenceCounted(false);
    }

    @Override
    public Storage storage() {
        return storage;
    }

    @Override
    public KeyWrapper keyWrapper() {
        return keyWrapper;
    }

    @Override
    public Clock clock() {
        return this;
    }

    @Override
    public long elapsedMillis() {
        return SystemClock.elapsedRealtime();
    }

    @Override
    public ZonedDateTime now() {
        return ZonedDateTime.now();
    }

    @Override
    public Device device() {
        return device;
    }

    @Override
    public Notifier notifier() {
        return notifier;
    }

    @Override
    public String region() {
        if (!context.getPackageManager().hasSystemFeature(PackageManager.FEATURE_TELEPHONY)) return null;
        TelephonyManager telephony = context.getSystemService(TelephonyManager.class);
        String country = telephony.getSimCountryIso();
        if (TextUtils.isEmpty(country)) country = telephony.getNetworkCountryIso();
        return TextUtils.isEmpty(country) ? null : country.toUpperCase(Locale.ROOT);
    }

    @Override
    public String ownPackage() {
        return context.getPackageName();
    }

    @Override
    public List<InetAddress> broadcastAddresses() {
        return NetworkWatch.broadcastAddresses(context);
    }

    @Override
    public void stayAwake(boolean awake) {
        if (awake) working.acquire(LONGEST_WORK_MILLIS);
        else working.release();
    }

    @Override
    public void log(String message, Throwable cause) {
        App.log(message, cause);
    }
}
