package dev.palfrey.app;

import android.content.Intent;
import android.os.BadParcelableException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the link in what another app opened or shared. The core judges it. */
final class PairingLink {
    /** A message can have words around the link, and a sentence's punctuation after it. */
    private static final Pattern IN_TEXT = Pattern.compile("(?:palfrey|https?)://[^\\s#]{1,2048}#pair=\\S*[\\w/=-]");

    private PairingLink() {}

    /** Null if there is none. */
    static String in(Intent intent) {
        if (Intent.ACTION_VIEW.equals(intent.getAction())) return intent.getDataString();
        if (!Intent.ACTION_SEND.equals(intent.getAction())) return null;
        try {
            CharSequence shared = intent.getCharSequenceExtra(Intent.EXTRA_TEXT);
            if (shared == null) return null;
            Matcher link = IN_TEXT.matcher(shared);
            return link.find() ? link.group() : null;
        } catch (BadParcelableException unreadable) {
            App.log("Could not read what was shared", unreadable);
            return null;
        }
    }
}
