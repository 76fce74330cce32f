package dev.palfrey.core.base;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/** Android's JSON without its checked exceptions, and without its habit of reading a null as "null". */
public final class Json {
    private Json() {}

    /** Takes names and values by turns. */
    public static JSONObject object(Object... fields) {
        JSONObject object = new JSONObject();
        for (int at = 0; at < fields.length; at += 2) put(object, (String) fields[at], fields[at + 1]);
        return object;
    }

    public static JSONObject put(JSONObject object, String name, Object value) {
        try {
            if (value instanceof Collection) return object.put(name, new JSONArray((Collection<?>) value));
            return object.put(name, value == null ? JSONObject.NULL : value);
        } catch (JSONException cause) {
            throw new IllegalArgumentException(name + " is not a finite number.", cause);
        }
    }

    /** Null if it is not an object. */
    public static JSONObject parse(String text) {
        try {
            return new JSONObject(text);
        } catch (JSONException malformed) {
            return null;
        }
    }

    /** Null if the field is missing or is not text. */
    public static String text(JSONObject object, String name) {
        return text(object, name, null);
    }

    public static String text(JSONObject object, String name, String otherwise) {
        Object value = object.opt(name);
        return value instanceof String ? (String) value : otherwise;
    }

    /** Empty if the field is missing or is not an object. */
    public static JSONObject child(JSONObject object, String name) {
        JSONObject child = object.optJSONObject(name);
        return child == null ? new JSONObject() : child;
    }

    public static List<JSONObject> objects(JSONObject object, String name) {
        return items(object.optJSONArray(name), JSONObject.class);
    }

    public static List<String> texts(JSONObject object, String name) {
        return items(object.optJSONArray(name), String.class);
    }

    public static <T> List<T> items(JSONArray array, Class<T> type) {
        List<T> items = new ArrayList<>();
        for (int at = 0; array != null && at < array.length(); at++) {
            if (type.isInstance(array.opt(at))) items.add(type.cast(array.opt(at)));
        }
        return items;
    }

    public static int bytes(JSONObject object) {
        return object.toString().getBytes(StandardCharsets.UTF_8).length;
    }
}
