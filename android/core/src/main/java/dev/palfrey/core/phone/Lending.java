package dev.palfrey.core.phone;

import dev.palfrey.core.Capability;
import dev.palfrey.core.base.Document;
import dev.palfrey.core.base.Json;
import dev.palfrey.core.base.Loop;
import dev.palfrey.core.connection.Calls;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.json.JSONObject;

/** One host's switches, which are all off at first, and whether it last said that this phone is its linked one. */
public final class Lending {
    private static final long RETRY_MS = 10_000;

    private final Loop loop;
    private final Document document;
    private final Calls calls;
    private Set<Capability> switchedOn = EnumSet.noneOf(Capability.class);
    private boolean isLinked, isOffering;
    private String offered;

    public Lending(Loop loop, Document document, Calls calls) throws IOException {
        this.loop = loop;
        this.document = document;
        this.calls = calls;
        JSONObject stored = document.read();
        isLinked = stored.optBoolean("linked");
        for (Capability capability : Capability.values()) {
            if (Json.texts(stored, "on").contains(capability.wireName())) switchedOn.add(capability);
        }
    }

    public boolean isOn(Capability capability) {
        return switchedOn.contains(capability);
    }

    public boolean isLinked() {
        return isLinked;
    }

    boolean lends(Capability capability) {
        return isOn(capability) && loop.platform.device().isGranted(capability);
    }

    public void set(Capability capability, boolean on) throws IOException {
        Set<Capability> next = EnumSet.copyOf(switchedOn);
        if (on) next.add(capability);
        else next.remove(capability);
        save(next);
        switchedOn = next;
        offer();
    }

    public void setLinked(boolean linked) throws IOException {
        if (linked == isLinked) return;
        isLinked = linked;
        save(switchedOn);
    }

    /** For a new session. */
    public void offerAnew() {
        offered = null;
        offer();
    }

    /** Tells the host, if anything has changed. One offer is out at a time, so that an older one can't overtake. */
    public void offer() {
        if (isOffering) return;
        List<String> lent = new ArrayList<>();
        for (Capability capability : switchedOn) {
            if (lends(capability)) lent.add(capability.wireName());
        }
        JSONObject offer = Json.object("platform", "android", "capabilities", lent, "region", loop.platform.region());
        if (offer.toString().equals(offered)) return;
        isOffering = true;
        calls.call("phone.offer", Json.object("offer", offer), reply -> {
            isOffering = false;
            offered = reply.refusal == null ? offer.toString() : null;
            loop.after(reply.refusal == null ? 0 : RETRY_MS, this::offer);
        });
    }

    private void save(Set<Capability> on) throws IOException {
        List<String> names = new ArrayList<>();
        for (Capability capability : on) names.add(capability.wireName());
        document.write(Json.object("on", names, "linked", isLinked));
    }
}
