package dev.palfrey.core.base;

import dev.palfrey.core.Storage;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.json.JSONObject;

/** One stored JSON object. */
public final class Document {
    private final Storage storage;
    private final String name;

    public Document(Storage storage, String name) {
        this.storage = storage;
        this.name = name;
    }

    /** Empty if it was never written. A damaged one is an error, since an empty ledger would allow a second act. */
    public JSONObject read() throws IOException {
        byte[] bytes = storage.read(name);
        JSONObject content = bytes == null ? new JSONObject() : Json.parse(new String(bytes, StandardCharsets.UTF_8));
        if (content == null) throw new IOException(name + " is damaged.");
        return content;
    }

    public void write(JSONObject content) throws IOException {
        storage.write(name, content.toString().getBytes(StandardCharsets.UTF_8));
    }

    public void delete() throws IOException {
        storage.delete(name);
    }
}
