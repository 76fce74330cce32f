package dev.palfrey.app;

import android.content.ContentResolver;
import android.content.ContentValues;
import android.net.Uri;
import android.provider.MediaStore;
import android.text.TextUtils;
import java.io.IOException;
import java.io.OutputStream;

/** Adds a file to the shared Downloads folder, which needs no permission. */
final class Downloads {
    private Downloads() {}

    static void save(ContentResolver resolver, String name, String type, byte[] data) throws IOException {
        ContentValues values = new ContentValues();
        values.put(MediaStore.MediaColumns.DISPLAY_NAME, name);
        // Android adds an extension to a name that doesn't match its type, so a name that has one speaks for itself.
        if (!name.contains(".") && !TextUtils.isEmpty(type)) values.put(MediaStore.MediaColumns.MIME_TYPE, type);
        values.put(MediaStore.MediaColumns.IS_PENDING, 1);
        try {
            Uri file = resolver.insert(MediaStore.Downloads.EXTERNAL_CONTENT_URI, values);
            if (file == null) throw new IOException("Downloads can't take a new file");
            // If this fails, the file stays pending, which hides it until Android deletes it.
            try (OutputStream out = resolver.openOutputStream(file)) {
                if (out == null) throw new IOException("Downloads can't be written to");
                out.write(data);
            }
            values.clear();
            values.put(MediaStore.MediaColumns.IS_PENDING, 0);
            resolver.update(file, values, null, null);
        } catch (IllegalArgumentException | IllegalStateException refused) {
            throw new IOException(refused);
        }
    }
}
