package dev.palfrey.app;

import android.app.NotificationManager;
import android.app.NotificationManager.Policy;
import android.content.Context;
import android.media.AudioAttributes;
import android.media.AudioManager;
import android.media.Ringtone;
import android.media.RingtoneManager;
import android.os.PowerManager;
import android.os.SystemClock;
import android.os.VibrationEffect;
import android.os.Vibrator;
import android.provider.Settings;
import java.util.ArrayDeque;
import java.util.Deque;

/** An alarm's sound and vibration. It lifts what would mute them, and puts that back when it stops. */
final class Siren {
    private static final AudioAttributes AS_ALARM = new AudioAttributes.Builder()
            .setUsage(AudioAttributes.USAGE_ALARM)
            .setContentType(AudioAttributes.CONTENT_TYPE_SONIFICATION)
            .build();

    private final NotificationManager notifications;
    private final AudioManager audio;
    private final Vibrator vibrator;
    private final PowerManager.WakeLock awake;
    private final Ringtone tone;
    private final Deque<Runnable> undo = new ArrayDeque<>();

    Siren(Context context) {
        notifications = context.getSystemService(NotificationManager.class);
        audio = context.getSystemService(AudioManager.class);
        vibrator = context.getSystemService(Vibrator.class);
        awake = context.getSystemService(PowerManager.class).newWakeLock(PowerManager.PARTIAL_WAKE_LOCK, "palfrey:alarm");
        awake.setReferenceCounted(false);
        boolean chosen = RingtoneManager.getActualDefaultRingtoneUri(context, RingtoneManager.TYPE_ALARM) != null;
        tone = RingtoneManager.getRingtone(context,
                chosen ? Settings.System.DEFAULT_ALARM_ALERT_URI : Settings.System.DEFAULT_RINGTONE_URI);
    }

    void start(long limitMillis) {
        // A little longer than the limit, whose timer runs only while the phone is awake.
        awake.acquire(limitMillis + 10_000);
        letAlarmsThrough();
        raiseVolume();
        vibrator.vibrate(VibrationEffect.createWaveform(new long[] {0, 600, 600}, 0), AS_ALARM);
        if (tone == null || tone.isPlaying()) return;
        tone.setAudioAttributes(AS_ALARM);
        tone.setLooping(true);
        tone.play();
    }

    void stop() {
        if (tone != null) tone.stop();
        vibrator.cancel();
        try {
            while (!undo.isEmpty()) undo.pop().run();
        } catch (SecurityException withdrawn) {
            App.log("Access to Do Not Disturb was withdrawn during an alarm", withdrawn);
        }
        awake.release();
    }

    /** Do Not Disturb lets alarms through unless the owner has said otherwise, and only then is it touched. */
    private void letAlarmsThrough() {
        int filter = notifications.getCurrentInterruptionFilter();
        boolean muted = filter == NotificationManager.INTERRUPTION_FILTER_NONE
                || (filter == NotificationManager.INTERRUPTION_FILTER_PRIORITY
                        && (notifications.getNotificationPolicy().priorityCategories & Policy.PRIORITY_CATEGORY_ALARMS) == 0);
        if (!muted) return;
        notifications.setInterruptionFilter(NotificationManager.INTERRUPTION_FILTER_ALARMS);
        undo.push(() -> {
            if (notifications.getCurrentInterruptionFilter() == NotificationManager.INTERRUPTION_FILTER_ALARMS) {
                notifications.setInterruptionFilter(filter);
            }
        });
        // The stream is unmuted a moment later, and a ringtone does not start on a muted one.
        for (int tries = 0; tries < 20 && audio.isStreamMute(AudioManager.STREAM_ALARM); tries++) SystemClock.sleep(50);
    }

    private void raiseVolume() {
        int volume = audio.getStreamVolume(AudioManager.STREAM_ALARM);
        int audible = (audio.getStreamMaxVolume(AudioManager.STREAM_ALARM) + 1) / 2;
        if (volume >= audible) return;
        audio.setStreamVolume(AudioManager.STREAM_ALARM, audible, 0);
        undo.push(() -> audio.setStreamVolume(AudioManager.STREAM_ALARM, volume, 0));
    }
}
