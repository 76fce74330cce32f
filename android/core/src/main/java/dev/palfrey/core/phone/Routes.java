package dev.palfrey.core.phone;

import dev.palfrey.core.base.Json;
import dev.palfrey.core.base.Query;
import org.json.JSONObject;

/** The app's addresses on one host. Nothing in a notice is taken on trust. */
final class Routes {
    private Routes() {}

    /** Null unless it is about a run. */
    static String runOf(JSONObject about) {
        return "run".equals(Json.text(about, "type")) ? idOf(about) : null;
    }

    static String run(String host, String run) {
        return inbox(host) + "runs/" + run;
    }

    static String of(String host, JSONObject about) {
        String type = Json.text(about, "type", ""), id = idOf(about), project = Json.text(about, "project");
        if (id != null && type.equals("run")) return run(host, id);
        if (id != null && type.equals("task")) return inbox(host) + "tasks/" + id;
        if (id != null && type.equals("work") && project != null) {
            return inbox(host) + "work/" + id + "?" + Query.of("project", project);
        }
        return inbox(host);
    }

    private static String inbox(String host) {
        return "#/on/" + host + "/";
    }

    private static String idOf(JSONObject about) {
        String id = Json.text(about, "id", "");
        return id.matches("[0-9A-Za-z_-]+") ? id : null;
    }
}
