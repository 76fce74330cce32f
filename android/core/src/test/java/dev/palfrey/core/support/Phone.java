package dev.palfrey.core.support;

import static dev.palfrey.core.support.Wait.until;

import dev.palfrey.core.Capability;
import dev.palfrey.core.Core;
import dev.palfrey.core.Notifier;
import dev.palfrey.core.base.Json;
import dev.palfrey.core.pairing.Invite;
import dev.palfrey.core.seal.Bytes;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.json.JSONObject;

/** A phone with the real core on it. All of its fields outlast a crash of the app. */
public final class Phone {
    public static final String PACKAGE = "dev.palfrey.test";

    public final FakeDevice device = new FakeDevice();
    public final Map<String, byte[]> disk = new ConcurrentHashMap<>(), keystore = new ConcurrentHashMap<>();
    public final Map<String, Notifier.Shown> shade = new ConcurrentHashMap<>();
    public final List<Notifier.Shown> everShown = new CopyOnWriteArrayList<>();
    public final List<InetAddress> networks = new CopyOnWriteArrayList<>();
    public final List<Boolean> awake = new CopyOnWriteArrayList<>();
    /** What the core has logged. A test fails unless it takes these out. */
    public final List<Throwable> faults = new CopyOnWriteArrayList<>();
    public final AtomicLong sleptMillis = new AtomicLong();
    public volatile boolean isDiskFull, isKeystoreDown;
    /** Files whose names end so can be neither written nor deleted. */
    public volatile String stuck;
    public Core core;
    public Page page;
    private FakePlatform platform;

    public void boot() {
        platform = new FakePlatform(this);
        core = new Core(platform);
        page = new Page(core, device);
        core.start();
    }

    public void crash() {
        platform.isDead = true;
        core.stop();
    }

    public void restart() {
        crash();
        boot();
    }

    /** Pairs as the linked phone, by the link, and switches these on. Returns the host's id. */
    public String link(Daemon daemon, Capability... lent) throws Exception {
        Invite invite = Invite.fromLink(daemon.cli("pair", "--link").getString("link"));
        return link(daemon, invite.address, invite.code, lent);
    }

    /** The same, by an address and a code as they were typed. */
    public String link(Daemon daemon, String address, String code, Capability... lent) throws Exception {
        String host = page.object("pair", "address", address, "code", code, "label", "Pixel").getString("host");
        for (Capability capability : lent) done(core.lend(host, capability, true));
        offers(daemon, lent.length);
        until("the phone to know that it is linked", () -> stored(host + ".lending").contains("\"linked\":true"));
        return host;
    }

    public void offers(Daemon daemon, int capabilities) throws Exception {
        until("the offer", () -> {
            JSONObject offer = daemon.cli("phone").optJSONObject("offer");
            return offer != null && Json.texts(offer, "capabilities").size() == capabilities;
        });
    }

    /** Waits for its one host to be reached that way, or for null, not at all. */
    public void goesBy(String way) throws Exception {
        until("the way to be " + way, () -> Objects.equals(way, Json.text(page.hosts().get(0), "way")));
    }

    /** Waits until no ping is out or due soon, so that nothing on the phone will soon show a dead line. */
    public void rests() throws Exception {
        until("the phone to rest", () -> {
            int before = awake.size();
            core.wake();
            until("a ping's answer", () -> awake.size() > before && !awake.get(awake.size() - 1));
            // Any other work would have kept it awake once more.
            page.hosts();
            return awake.size() == before + 2;
        });
    }

    public void sms(String sender, String body) throws Exception {
        done(core.smsReceived(sender, body));
    }

    public void notification(String key, String packageName, String text) throws Exception {
        done(core.notificationPosted(key, packageName, "An app", "News", text));
    }

    /** The text of every file whose name starts so. */
    public String stored(String prefix) {
        StringBuilder all = new StringBuilder();
        disk.forEach((name, content) -> all.append(name.startsWith(prefix) ? Bytes.text(content) : ""));
        return all.toString();
    }

    public static void done(CompletableFuture<Void> work) throws Exception {
        work.get(Wait.SECONDS, TimeUnit.SECONDS);
    }
}
