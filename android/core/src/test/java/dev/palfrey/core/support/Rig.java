package dev.palfrey.core.support;

import static dev.palfrey.core.support.Wait.until;
import static org.junit.Assert.assertNotEquals;

import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.junit.rules.ExternalResource;

/** A phone, and the real daemons, relay and Wi-Fi that a test asks for. It ends them all. */
public final class Rig extends ExternalResource {
    public final Phone phone = new Phone();
    private final List<Daemon> daemons = new ArrayList<>();
    private Home own;
    private Process relay;
    private String relayUrl;
    private boolean hasWifi;

    @Override
    protected void before() throws IOException {
        String network = Files.readSymbolicLink(Paths.get("/proc/self/ns/net")).toString();
        assertNotEquals(
                "Run these with scripts/android-test.", network, System.getProperty("palfrey.outerNetwork", network));
        own = new Home();
        phone.boot();
    }

    public Daemon daemon() throws Exception {
        Daemon daemon = new Daemon();
        daemons.add(daemon);
        return daemon;
    }

    public Daemon daemonAtRelay() throws Exception {
        if (relay == null) startRelay();
        Daemon daemon = daemon();
        daemon.cli("init", "--token", own.cli("relay", "token").getString("token"));
        return daemon;
    }

    public boolean relayTakes(String ticket) throws IOException {
        Request request =
                new Request.Builder().url(relayUrl + "/presence").post(RequestBody.create(null, ticket)).build();
        try (Response response = new OkHttpClient().newCall(request).execute()) {
            return response.isSuccessful();
        }
    }

    /** On the same port as before, if it has run already. */
    public void startRelay() throws Exception {
        int port = relayUrl == null ? 0 : URI.create(relayUrl).getPort();
        Home.Started started = own.start(Home.palfrey("relay", "serve", "--listen", "127.0.0.1:" + port));
        relay = started.process;
        relayUrl = started.says("\"url\":\"([^\"]+)\"");
    }

    public void stopRelay() throws InterruptedException {
        relay.destroy();
        relay.waitFor();
    }

    /** Puts the hosts on the phone's Wi-Fi, at this address in 10.77.0.0/24 and no other. */
    public void wifi(String address) throws Exception {
        if (!hasWifi) {
            ip("link add name wifi type veth peer name air");
            hasWifi = true;
            ip("link set air up");
            ip("link set wifi up");
            phone.networks.add(InetAddress.getByName("10.77.0.255"));
        }
        cutWifi();
        ip("address add " + address + "/24 broadcast + dev wifi");
        until("the Wi-Fi's carrier", () -> ip("link show wifi").contains("state UP"));
    }

    /** Open sockets are not told, as when a phone walks out of range. */
    public void cutWifi() throws Exception {
        ip("address flush dev wifi");
    }

    private String ip(String words) throws Exception {
        return own.run(Arrays.asList(("ip " + words).split(" ")));
    }

    @Override
    protected void after() {
        phone.crash();
        try (Home closing = own) {
            if (hasWifi) closing.run(Arrays.asList("ip", "link", "delete", "wifi"));
            for (Daemon daemon : daemons) daemon.close();
        } catch (Exception cause) {
            throw new AssertionError(cause);
        }
        if (!phone.faults.isEmpty()) throw new AssertionError("The core logged a fault.", phone.faults.get(0));
    }
}
