package dev.palfrey.core.connection;

import dev.palfrey.core.base.Document;
import dev.palfrey.core.base.Json;
import dev.palfrey.core.pairing.Addresses;
import dev.palfrey.core.pairing.Pairing;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import okhttp3.HttpUrl;
import org.json.JSONObject;

/** All that is known of where one host is. It is kept on disk, so that the LAN works when the relay doesn't. */
public final class Ways {
    private final Document document;
    private final Way paired;
    private int port;
    private List<String> advertised;
    /** The address that last worked, which only the probe may have shown. */
    private String found;

    public Ways(Pairing pairing, Document document) throws IOException {
        this.document = document;
        paired = new Way(pairing.address, pairing.ticket);
        JSONObject stored = document.read();
        port = stored.optInt("port");
        advertised = Json.texts(stored, "addresses");
        found = Json.text(stored, "found");
        // Until the host has said where it listens.
        if (!stored.has("port") && pairing.nearby != null) {
            found = pairing.nearby;
            port = HttpUrl.get(found).port();
        }
    }

    Set<Way> near() {
        Set<Way> ways = new LinkedHashSet<>();
        if (found != null) ways.add(new Way(found, null));
        for (String ip : advertised) ways.add(Way.nearby(ip, port));
        if (paired.isLan()) ways.add(paired);
        return ways;
    }

    /** The relay or the tunnel, or null. */
    Way far() {
        return paired.isLan() ? null : paired;
    }

    /** 0 if the host is not known to listen on the LAN. */
    int probePort() {
        return port == 0 && paired.isLan() ? HttpUrl.get(paired.address).port() : port;
    }

    /** Takes the errands' {@code lan}, which is empty when the listener is off. Returns whether that is news. */
    boolean advertise(JSONObject lan) {
        int newPort = lan.optInt("port");
        List<String> addresses = new ArrayList<>();
        for (String ip : Json.texts(lan, "addresses")) {
            if (Addresses.isNear(ip) && newPort > 0) addresses.add(ip);
        }
        if (newPort == port && addresses.equals(advertised)) return false;
        if (newPort != port) found = null;
        port = newPort;
        advertised = addresses;
        return true;
    }

    /** Returns whether that is news. */
    boolean worked(Way way) {
        if (!way.isLan() || way.address.equals(found)) return false;
        found = way.address;
        return true;
    }

    void save() throws IOException {
        document.write(Json.object("port", port, "addresses", advertised, "found", found));
    }
}
