package dev.palfrey.app;

import android.content.BroadcastReceiver;
import android.content.Context;
import android.content.Intent;
import android.provider.Telephony;
import android.telephony.SmsMessage;

/** Hands an incoming SMS to the core. Android holds a message's parts back until it has them all. */
public final class SmsReceiver extends BroadcastReceiver {
    @Override
    public void onReceive(Context context, Intent intent) {
        if (!Telephony.Sms.Intents.SMS_RECEIVED_ACTION.equals(intent.getAction())) return;
        SmsMessage[] parts = Telephony.Sms.Intents.getMessagesFromIntent(intent);
        if (parts == null) return;
        String sender = null;
        StringBuilder body = new StringBuilder();
        for (SmsMessage part : parts) {
            if (part == null || part.getMessageBody() == null) continue;
            // Not the "display" address: for mail by SMS, that is taken from the text, where anyone can write it.
            if (sender == null) sender = part.getOriginatingAddress();
            body.append(part.getMessageBody());
        }
        if (sender == null) return;
        // The broadcast stays open, and so the process alive, until the message is on disk.
        PendingResult broadcast = goAsync();
        App.of(context).core().smsReceived(sender, body.toString()).whenComplete((stored, failure) -> {
            if (failure != null) App.log("Could not store an SMS", failure);
            broadcast.finish();
        });
    }
}
