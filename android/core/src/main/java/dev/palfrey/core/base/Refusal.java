package dev.palfrey.core.base;

import org.json.JSONObject;

/** An error as the API has them: a code, a cause and perhaps a next step. */
public final class Refusal extends Exception {
    private static final long serialVersionUID = 1;

    public final String code, hint;

    public Refusal(String code, String message) {
        this(code, message, null);
    }

    public Refusal(String code, String message, String hint) {
        super(message);
        this.code = code;
        this.hint = hint;
    }

    public static Refusal from(JSONObject error) {
        return new Refusal(
                Json.text(error, "code", "internal"), Json.text(error, "message", ""), Json.text(error, "hint"));
    }

    /** Whether the same call may succeed later. */
    public boolean isPassing() {
        return code.equals("unavailable") || code.equals("internal");
    }

    public JSONObject toJson() {
        return Json.object("code", code, "message", getMessage(), "hint", hint);
    }
}
