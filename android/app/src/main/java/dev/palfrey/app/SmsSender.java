package dev.palfrey.app;

import android.app.Activity;
import android.app.PendingIntent;
import android.content.BroadcastReceiver;
import android.content.Context;
import android.content.Intent;
import android.content.pm.PackageManager;
import android.os.SystemClock;
import android.telephony.SmsManager;
import android.text.TextUtils;
import dev.palfrey.core.Device;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Sends an SMS, and waits for the system's word on each of its parts. */
public final class SmsSender {
    /** Less than the 45 seconds that a host waits for an answer. */
    private static final long LIMIT_MILLIS = 35_000;
    /** Public only since Android 11. It is the result when the phone is set to ask for the SIM. */
    private static final int RESULT_NO_DEFAULT_SMS_APP = 32;
    /** Any other error can mean that only the network's acknowledgement was lost, and a second try would send twice. */
    private static final List<Integer> NEVER_LEFT = Arrays.asList(SmsManager.RESULT_ERROR_RADIO_OFF,
            SmsManager.RESULT_ERROR_NULL_PDU, SmsManager.RESULT_ERROR_NO_SERVICE, SmsManager.RESULT_ERROR_LIMIT_EXCEEDED,
            SmsManager.RESULT_ERROR_SHORT_CODE_NOT_ALLOWED, SmsManager.RESULT_ERROR_SHORT_CODE_NEVER_ALLOWED,
            RESULT_NO_DEFAULT_SMS_APP);
    /** Where each awaited receipt goes, by its intent's identifier. */
    private static final Map<String, BlockingQueue<Integer>> AWAITED = new ConcurrentHashMap<>();

    private SmsSender() {}

    static Device.SmsOutcome send(Context context, String to, String body) throws Device.Failure {
        if (!context.getPackageManager().hasSystemFeature(PackageManager.FEATURE_TELEPHONY)) {
            throw new Device.Failure("This device can't send SMS.");
        }
        if (TextUtils.isEmpty(to) || TextUtils.isEmpty(body)) throw new Device.Failure("An SMS needs a recipient and a text.");
        SmsManager manager = SmsManager.getDefault();
        ArrayList<String> parts = manager.divideMessage(body);
        BlockingQueue<Integer> results = new LinkedBlockingQueue<>();
        ArrayList<PendingIntent> receipts = new ArrayList<>();
        while (receipts.size() < parts.size()) {
            String id = UUID.randomUUID().toString();
            AWAITED.put(id, results);
            Intent intent = new Intent(context, Receipt.class).setIdentifier(id).addFlags(Intent.FLAG_RECEIVER_FOREGROUND);
            receipts.add(PendingIntent.getBroadcast(context, 0, intent,
                    PendingIntent.FLAG_IMMUTABLE | PendingIntent.FLAG_ONE_SHOT));
        }
        try {
            manager.sendMultipartTextMessage(to, null, parts, receipts, null);
            return outcome(results, parts.size());
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
            return Device.SmsOutcome.UNKNOWN;
        } finally {
            AWAITED.values().removeIf(queue -> queue == results);
        }
    }

    private static Device.SmsOutcome outcome(BlockingQueue<Integer> results, int parts) throws InterruptedException {
        long deadline = SystemClock.elapsedRealtime() + LIMIT_MILLIS;
        int sent = 0;
        for (int heard = 0; heard < parts; heard++) {
            Integer result = results.poll(deadline - SystemClock.elapsedRealtime(), TimeUnit.MILLISECONDS);
            if (result == null) return Device.SmsOutcome.UNKNOWN;
            if (result == Activity.RESULT_OK) sent++;
            else if (!NEVER_LEFT.contains(result)) return Device.SmsOutcome.UNKNOWN;
        }
        return sent == 0 ? Device.SmsOutcome.FAILED : sent == parts ? Device.SmsOutcome.SENT : Device.SmsOutcome.UNKNOWN;
    }

    /** In the manifest, since before Android 13 a receiver that is registered in code is open to other apps. */
    public static final class Receipt extends BroadcastReceiver {
        @Override
        public void onReceive(Context context, Intent intent) {
            BlockingQueue<Integer> results = AWAITED.remove(intent.getIdentifier());
            if (results != null) results.add(getResultCode());
        }
    }
}
