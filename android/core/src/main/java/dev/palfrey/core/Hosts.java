package dev.palfrey.core;

import dev.palfrey.core.base.Document;
import dev.palfrey.core.base.Loop;
import dev.palfrey.core.base.Refusal;
import dev.palfrey.core.connection.Network;
import dev.palfrey.core.pairing.Pairing;
import dev.palfrey.core.phone.News;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.json.JSONObject;

/** The paired hosts. It lives on the loop. A host's files are named {@code HOST.PART}. */
final class Hosts {
    private static final String PAIRING = "pairing";

    final Loop loop;
    final Network network;
    /** Each is told when the hosts, their ways or their switches may have changed. */
    final List<Runnable> watchers = new CopyOnWriteArrayList<>();
    private final Platform platform;
    private final Map<String, Host> byId = new TreeMap<>();
    private boolean isWhole, isStarted;

    Hosts(Loop loop) {
        this.loop = loop;
        platform = loop.platform;
        network = new Network(loop);
    }

    Document document(String host, String part) {
        return new Document(platform.storage(), host + "." + part);
    }

    /** Reads the pairings that have not been read. The keystore can fail for a while, so one that fails is kept. */
    void load() throws IOException {
        if (isWhole) return;
        boolean hasFailed = false;
        int before = byId.size();
        List<String> names = platform.storage().names();
        for (String name : names) {
            String id = name.split("\\.", 2)[0];
            // A crash cut the forgetting of this host short.
            if (!names.contains(id + "." + PAIRING)) loop.attempt(() -> platform.storage().delete(name));
            if (!name.equals(id + "." + PAIRING) || byId.containsKey(id)) continue;
            try {
                admit(Pairing.read(document(id, PAIRING), platform.keyWrapper()));
            } catch (IOException | GeneralSecurityException | RuntimeException cause) {
                platform.log("Could not read the pairing with " + id + ".", cause);
                hasFailed = true;
            }
        }
        isWhole = !hasFailed;
        if (isWhole || byId.size() > before) changed();
    }

    void start() {
        isStarted = true;
        for (Host host : all()) host.connection.start();
    }

    void close() {
        for (Host host : all()) host.close();
        network.close();
    }

    List<Host> all() {
        return new ArrayList<>(byId.values());
    }

    boolean has(Host host) {
        return byId.get(host.pairing.host) == host;
    }

    Host get(String id) throws Refusal {
        Host host = id == null ? null : byId.get(id);
        if (host == null) throw new Refusal("not-found", "This phone is not paired with that host.");
        return host;
    }

    /** A new pairing with a known host replaces the old one, and starts with every switch off. */
    Host add(Pairing pairing) throws Refusal, IOException, GeneralSecurityException {
        Host known = byId.get(pairing.host);
        if (known != null && !Arrays.equals(known.pairing.hostKey, pairing.hostKey)) {
            throw new Refusal(
                    "conflict", "This phone knows a host with that id and another key.", "Forget that host first.");
        }
        JSONObject stored = pairing.toStored(platform.keyWrapper());
        if (known != null) forget(known);
        deleteFiles(pairing.host);
        document(pairing.host, PAIRING).write(stored);
        Host host = admit(pairing);
        changed();
        return host;
    }

    /** The pairing goes first. One that outlived its outbox would reuse numbers, and the host would skip those. */
    void forget(Host host) throws IOException {
        if (!has(host)) return;
        document(host.pairing.host, PAIRING).delete();
        byId.remove(host.pairing.host);
        host.retire();
        changed();
        deleteFiles(host.pairing.host);
    }

    void lend(String id, Capability capability, boolean on) throws Refusal, IOException {
        get(id).lend(capability, on);
        changed();
    }

    void permissionsChanged() {
        for (Host host : all()) host.lending.offer();
        changed();
    }

    /** Only a notification has a key. It fails if any host's copy is not on disk, but only after trying them all. */
    void hear(String key, News news) throws IOException {
        IOException failure = null;
        for (Host host : all()) {
            try {
                host.hear(key, news);
            } catch (IOException cause) {
                failure = cause;
            }
        }
        if (failure != null) throw failure;
    }

    void notificationRemoved(String key) {
        for (Host host : all()) loop.attempt(() -> host.recents.removed(key));
    }

    Status status() {
        int connected = 0;
        Set<Capability> switchedOn = EnumSet.noneOf(Capability.class);
        for (Host host : all()) {
            if (host.connection.way() != null) connected++;
            for (Capability capability : Capability.values()) {
                if (host.lending.isOn(capability)) switchedOn.add(capability);
            }
        }
        return new Status(byId.size(), connected, Collections.unmodifiableSet(switchedOn));
    }

    /** Null when it is the only host. Two machines can have one name. */
    String labelOf(Host host) {
        if (byId.size() < 2) return null;
        String name = host.pairing.name, id = host.pairing.host;
        for (Host other : all()) {
            if (other != host && other.pairing.name.equals(name)) {
                return name + " (" + id.substring(0, Math.min(4, id.length())) + ")";
            }
        }
        return name;
    }

    void changed() {
        for (Runnable watcher : watchers) loop.attempt(watcher::run);
    }

    private Host admit(Pairing pairing) throws IOException {
        Host host = new Host(this, pairing);
        byId.put(pairing.host, host);
        if (isStarted) host.connection.start();
        return host;
    }

    private void deleteFiles(String id) throws IOException {
        // There may be one that could not be read.
        document(id, PAIRING).delete();
        for (String name : platform.storage().names()) {
            if (name.startsWith(id + ".")) platform.storage().delete(name);
        }
    }
}
