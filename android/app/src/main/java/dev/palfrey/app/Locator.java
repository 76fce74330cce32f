package dev.palfrey.app;

import android.content.Context;
import android.location.Location;
import android.location.LocationListener;
import android.location.LocationManager;
import android.os.Bundle;
import android.os.Looper;
import android.os.SystemClock;
import dev.palfrey.core.Device;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** One fresh fix, from whichever of the phone's providers gives the best in time. */
final class Locator implements LocationListener {
    private static final long LIMIT_MILLIS = 25_000;
    /** How long a rough fix waits for a better one. */
    private static final long REFINE_MILLIS = 5_000;
    private static final float GOOD_METRES = 50;
    /** A provider can begin with a fix that it had already. */
    private static final long FRESH_MILLIS = 30_000;
    /** Public only since Android 12, and asked for only where it is listed. */
    private static final String FUSED_PROVIDER = "fused";

    private final BlockingQueue<Location> fixes = new LinkedBlockingQueue<>();

    static Device.Location locate(Context context) throws Device.Failure {
        LocationManager manager = context.getSystemService(LocationManager.class);
        // This lists only those that the app's permissions allow.
        List<String> providers = new ArrayList<>(manager.getProviders(true));
        providers.retainAll(Arrays.asList(LocationManager.GPS_PROVIDER, LocationManager.NETWORK_PROVIDER, FUSED_PROVIDER));
        if (!manager.isLocationEnabled() || providers.isEmpty()) {
            throw new Device.Failure("Location is switched off in the phone's settings.");
        }
        Locator locator = new Locator();
        try {
            for (String provider : providers) manager.requestLocationUpdates(provider, 1000, 0, locator, Looper.getMainLooper());
            Location fix = locator.best();
            if (fix == null) throw new Device.Failure("The phone could not find its position in time.");
            return new Device.Location(fix.getLatitude(), fix.getLongitude(), fix.getAccuracy(),
                    Instant.ofEpochMilli(fix.getTime()));
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
            throw new Device.Failure("The app stopped before it had a position.");
        } finally {
            manager.removeUpdates(locator);
        }
    }

    private Location best() throws InterruptedException {
        long deadline = SystemClock.elapsedRealtime() + LIMIT_MILLIS;
        Location best = null;
        while (best == null || best.getAccuracy() > GOOD_METRES) {
            Location fix = fixes.poll(deadline - SystemClock.elapsedRealtime(), TimeUnit.MILLISECONDS);
            if (fix == null) break;
            if (best == null || fix.getAccuracy() <= best.getAccuracy()) best = fix;
            deadline = Math.min(deadline, SystemClock.elapsedRealtime() + REFINE_MILLIS);
        }
        return best;
    }

    @Override
    public void onLocationChanged(Location fix) {
        long age = SystemClock.elapsedRealtime() - TimeUnit.NANOSECONDS.toMillis(fix.getElapsedRealtimeNanos());
        if (fix.hasAccuracy() && age <= FRESH_MILLIS) fixes.add(fix);
    }

    @Override
    public void onStatusChanged(String provider, int status, Bundle extras) {}

    @Override
    public void onProviderEnabled(String provider) {}

    @Override
    public void onProviderDisabled(String provider) {}
}
