package dev.palfrey.app;

import android.app.Notification;
import android.app.NotificationManager;
import android.app.PendingIntent;
import android.content.Context;
import android.content.Intent;
import android.net.Uri;
import android.text.TextUtils;
import dev.palfrey.core.Device;
import java.util.StringJoiner;
import java.util.UUID;

/** Opens a draft in the mail app. From the background, where Android forbids that, a notification offers to. */
final class EmailDraft {
    private EmailDraft() {}

    static void offer(Context context, String to, String cc, String bcc, String subject, String body) throws Device.Failure {
        StringJoiner query = new StringJoiner("&", "?", "").setEmptyValue("");
        for (String[] field : new String[][] {{"cc", cc}, {"bcc", bcc}, {"subject", subject}, {"body", body}}) {
            if (!TextUtils.isEmpty(field[1])) query.add(field[0] + "=" + Uri.encode(field[1]));
        }
        // Some mail apps take the subject and the text only from the address, and others only from the extras.
        Intent draft = new Intent(Intent.ACTION_SENDTO, Uri.parse("mailto:" + Uri.encode(to, "@,") + query))
                .putExtra(Intent.EXTRA_SUBJECT, subject)
                .putExtra(Intent.EXTRA_TEXT, body)
                .addFlags(Intent.FLAG_ACTIVITY_NEW_TASK);
        if (draft.resolveActivity(context.getPackageManager()) == null) throw new Device.Failure("The phone has no mail app.");
        if (App.of(context).isInFront) {
            context.startActivity(draft);
            return;
        }
        Notices.requireOpen(context, Notices.DRAFTS);
        Notification notification = Notices.builder(context, Notices.DRAFTS, context.getString(R.string.draft, to), subject)
                .setContentIntent(PendingIntent.getActivity(context, 0, draft, PendingIntent.FLAG_IMMUTABLE))
                .setAutoCancel(true)
                .build();
        context.getSystemService(NotificationManager.class).notify(UUID.randomUUID().toString(), 0, notification);
    }
}
