package dev.palfrey.core.base;

import okhttp3.HttpUrl;

/** The fields after a route's "?" or a link's "#", which are spelt as a URL's query is. */
public final class Query {
    private Query() {}

    /** Takes names and values by turns. */
    public static String of(String... fields) {
        HttpUrl.Builder url = anyUrl();
        for (int at = 0; at < fields.length; at += 2) url.addQueryParameter(fields[at], fields[at + 1]);
        return url.build().encodedQuery();
    }

    /** Null if it has no such field. */
    public static String field(String query, String name) {
        return anyUrl().encodedQuery(query).build().queryParameter(name);
    }

    private static HttpUrl.Builder anyUrl() {
        return new HttpUrl.Builder().scheme("https").host("localhost");
    }
}
