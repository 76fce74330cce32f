package dev.palfrey.app;

import android.app.Activity;
import android.app.PendingIntent;
import android.content.Context;
import android.content.Intent;
import android.media.AudioManager;
import android.os.Bundle;
import android.view.WindowManager;
import android.widget.TextView;

/** The alarm's screen, which shows over the lock screen and leads nowhere else. */
public final class AlarmActivity extends Activity {
    static PendingIntent showing(Context context, String title, String description) {
        Intent intent = new Intent(context, AlarmActivity.class)
                .addFlags(Intent.FLAG_ACTIVITY_NEW_TASK | Intent.FLAG_ACTIVITY_NO_USER_ACTION)
                .putExtra(Intent.EXTRA_TITLE, title)
                .putExtra(Intent.EXTRA_TEXT, description);
        return PendingIntent.getActivity(context, 0, intent, PendingIntent.FLAG_IMMUTABLE | PendingIntent.FLAG_UPDATE_CURRENT);
    }

    @Override
    protected void onCreate(Bundle saved) {
        super.onCreate(saved);
        getWindow().addFlags(WindowManager.LayoutParams.FLAG_KEEP_SCREEN_ON);
        setVolumeControlStream(AudioManager.STREAM_ALARM);
        setContentView(R.layout.alarm);
        findViewById(R.id.stop).setOnClickListener(button -> App.of(this).alarm().stop());
        onNewIntent(getIntent());
    }

    @Override
    protected void onNewIntent(Intent intent) {
        setIntent(intent);
        this.<TextView>findViewById(R.id.title).setText(intent.getStringExtra(Intent.EXTRA_TITLE));
        this.<TextView>findViewById(R.id.description).setText(intent.getStringExtra(Intent.EXTRA_TEXT));
        App.of(this).alarm().whenStopped(this::finish);
    }
}
