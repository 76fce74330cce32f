package dev.palfrey.app;

import android.app.Activity;
import android.content.ActivityNotFoundException;
import android.content.Intent;
import android.net.Uri;
import android.widget.Toast;
import java.util.Arrays;
import java.util.List;

/** Opens other apps' screens. */
final class Outside {
    private static final List<String> LINK_SCHEMES = Arrays.asList("https", "http", "mailto", "tel", "sms");

    private Outside() {}

    /** Tells the owner, and returns false, if there is no such screen. */
    static boolean open(Activity activity, Intent intent) {
        try {
            activity.startActivity(intent);
            return true;
        } catch (ActivityNotFoundException | SecurityException absent) {
            Toast.makeText(activity, R.string.no_app, Toast.LENGTH_LONG).show();
            return false;
        }
    }

    /** A link can be an agent's, so it reaches only what a web page's could. */
    static void openLink(Activity activity, Uri link) {
        if (LINK_SCHEMES.contains(link.getScheme())) {
            open(activity, new Intent(Intent.ACTION_VIEW, link).addCategory(Intent.CATEGORY_BROWSABLE));
        }
    }
}
