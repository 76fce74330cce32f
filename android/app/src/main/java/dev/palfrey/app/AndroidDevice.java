package dev.palfrey.app;

import android.content.Context;
import android.content.Intent;
import android.content.IntentFilter;
import android.media.AudioManager;
import android.os.BatteryManager;
import dev.palfrey.core.Capability;
import dev.palfrey.core.Device;
import java.time.Instant;
import java.util.List;

/** The phone's abilities. Those that take more than a few lines have a class each. */
final class AndroidDevice implements Device {
    private final Context context;
    private final Alarm alarm;

    AndroidDevice(Context context, Alarm alarm) {
        this.context = context;
        this.alarm = alarm;
    }

    @Override
    public boolean isGranted(Capability capability) {
        return Grant.firstMissing(context, capability) == null;
    }

    @Override
    public Location locate() throws Failure {
        return Locator.locate(context);
    }

    @Override
    public List<Contact> contacts() throws Failure {
        return AddressBook.read(context.getContentResolver());
    }

    @Override
    public String createContact(String name, String phone, String email) throws Failure {
        return AddressBook.create(context.getContentResolver(), name, phone, email);
    }

    @Override
    public List<Event> events(Instant start, Instant end) throws Failure {
        return Agenda.read(context.getContentResolver(), start, end);
    }

    @Override
    public String createEvent(String title, Instant start, Instant end, String location, String description) throws Failure {
        return Agenda.create(context.getContentResolver(), title, start, end, location, description);
    }

    @Override
    public SmsOutcome sendSms(String to, String body) throws Failure {
        return SmsSender.send(context, to, body);
    }

    @Override
    public void draftEmail(String to, String cc, String bcc, String subject, String body) throws Failure {
        EmailDraft.offer(context, to, cc, bcc, subject, body);
    }

    @Override
    public void ringAlarm(String title, String description) throws Failure {
        alarm.ring(title, description);
    }

    @Override
    public Battery battery() throws Failure {
        Intent state = context.registerReceiver(null, new IntentFilter(Intent.ACTION_BATTERY_CHANGED));
        int level = state == null ? -1 : state.getIntExtra(BatteryManager.EXTRA_LEVEL, -1);
        int scale = state == null ? -1 : state.getIntExtra(BatteryManager.EXTRA_SCALE, -1);
        if (level < 0 || scale <= 0) throw new Failure("The phone does not report its battery.");
        int status = state.getIntExtra(BatteryManager.EXTRA_STATUS, BatteryManager.BATTERY_STATUS_UNKNOWN);
        return new Battery(100 * level / scale,
                status == BatteryManager.BATTERY_STATUS_CHARGING || status == BatteryManager.BATTERY_STATUS_FULL);
    }

    @Override
    public void setRinger(RingerMode mode) throws Failure {
        AudioManager audio = context.getSystemService(AudioManager.class);
        if (audio.isVolumeFixed()) throw new Failure("This device has no ringer modes.");
        audio.setRingerMode(mode == RingerMode.NORMAL ? AudioManager.RINGER_MODE_NORMAL
                : mode == RingerMode.VIBRATE ? AudioManager.RINGER_MODE_VIBRATE : AudioManager.RINGER_MODE_SILENT);
    }
}
