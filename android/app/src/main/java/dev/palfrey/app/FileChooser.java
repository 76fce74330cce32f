package dev.palfrey.app;

import android.app.Activity;
import android.content.ActivityNotFoundException;
import android.content.ClipData;
import android.content.ContentResolver;
import android.content.Intent;
import android.net.Uri;
import android.webkit.ValueCallback;
import android.webkit.WebChromeClient;
import android.webkit.WebView;
import java.util.ArrayList;
import java.util.List;

/** Lets the owner pick files for the page. */
final class FileChooser extends WebChromeClient {
    static final int REQUEST = 1;

    private final Activity activity;
    private ValueCallback<Uri[]> waiting;

    FileChooser(Activity activity) {
        this.activity = activity;
    }

    @Override
    public boolean onShowFileChooser(WebView view, ValueCallback<Uri[]> callback, FileChooserParams params) {
        chosen(null);
        waiting = callback;
        try {
            activity.startActivityForResult(new Intent(Intent.ACTION_OPEN_DOCUMENT)
                    .addCategory(Intent.CATEGORY_OPENABLE)
                    .setType("*/*")
                    .putExtra(Intent.EXTRA_ALLOW_MULTIPLE, params.getMode() == FileChooserParams.MODE_OPEN_MULTIPLE), REQUEST);
        } catch (ActivityNotFoundException absent) {
            chosen(null);
        }
        return true;
    }

    /** Null means that nothing was. */
    void chosen(Intent result) {
        if (waiting == null) return;
        List<Uri> files = new ArrayList<>();
        ClipData several = result == null ? null : result.getClipData();
        for (int index = 0; several != null && index < several.getItemCount(); index++) {
            files.add(several.getItemAt(index).getUri());
        }
        if (result != null && several == null) files.add(result.getData());
        // A file: address could name the app's own private files.
        files.removeIf(file -> file == null || !ContentResolver.SCHEME_CONTENT.equals(file.getScheme()));
        waiting.onReceiveValue(files.isEmpty() ? null : files.toArray(new Uri[0]));
        waiting = null;
    }
}
