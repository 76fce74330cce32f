package dev.palfrey.core;

import dev.palfrey.core.base.Document;
import dev.palfrey.core.base.Json;
import dev.palfrey.core.base.Loop;
import dev.palfrey.core.connection.Connection;
import dev.palfrey.core.connection.Way;
import dev.palfrey.core.connection.Ways;
import dev.palfrey.core.pairing.Pairing;
import dev.palfrey.core.phone.Ledger;
import dev.palfrey.core.phone.Lending;
import dev.palfrey.core.phone.News;
import dev.palfrey.core.phone.Notices;
import dev.palfrey.core.phone.Outbox;
import dev.palfrey.core.phone.Recents;
import dev.palfrey.core.phone.Requests;
import dev.palfrey.core.phone.Tools;
import java.io.IOException;
import org.json.JSONObject;

/** One paired host: its connection, and all that the phone does for it. */
final class Host implements Connection.Listener {
    final Pairing pairing;
    final Connection connection;
    final Lending lending;
    final Recents recents;
    private final Hosts hosts;
    private final Loop loop;
    private final Requests requests;
    private final Outbox outbox;
    private final Notices notices;

    Host(Hosts hosts, Pairing pairing) throws IOException {
        this.hosts = hosts;
        this.pairing = pairing;
        loop = hosts.loop;
        connection = new Connection(hosts.network, pairing, new Ways(pairing, document("lan")), this);
        lending = new Lending(loop, document("lending"), connection.calls);
        outbox = new Outbox(loop, document("outbox"), connection);
        notices = new Notices(loop.platform.notifier(), document("notices"), pairing.host);
        recents = new Recents(document("recents"));
        loop.attempt(recents::load);
        requests = new Requests(loop, connection.calls, lending, new Ledger(document("ledger")),
                new Tools(loop.platform, recents), pairing.client);
    }

    private Document document(String part) {
        return hosts.document(pairing.host, part);
    }

    void lend(Capability capability, boolean on) throws IOException {
        if (!on) {
            outbox.withdraw(capability);
            recents.forget(capability);
        }
        lending.set(capability, on);
    }

    void hear(String key, News news) throws IOException {
        if (!lending.isOn(news.capability) || recents.isRepeat(key, news)) return;
        try {
            if (lending.isLinked()) outbox.add(news);
        } finally {
            // The outbox holds on to what it could not write, so a repeat is still one.
            recents.add(key, news);
        }
    }

    void wake() {
        connection.wake();
        loop.attempt(outbox::flush);
    }

    JSONObject describe() {
        Way way = connection.way();
        return Json.object("host", pairing.host, "name", pairing.name, "client", pairing.client, "address",
                pairing.address, "way", way == null ? null : way.kind());
    }

    void close() {
        requests.close();
        outbox.close();
        connection.close();
    }

    /** For a pairing that is over. */
    void retire() {
        close();
        notices.takeDownAll();
    }

    @Override
    public void welcomed() {
        lending.offerAnew();
        loop.attempt(outbox::flush);
    }

    @Override
    public void errands(JSONObject errands) {
        requests.follow(Json.objects(errands, "requests"));
        loop.attempt(() -> setLinked(errands.optBoolean("linked")));
        loop.attempt(() -> notices.follow(Json.objects(errands, "notices"), hosts.labelOf(this)));
    }

    private void setLinked(boolean linked) throws IOException {
        lending.setLinked(linked);
        if (!linked) outbox.withdrawAll();
    }

    @Override
    public void wayChanged() {
        hosts.changed();
    }

    @Override
    public void revoked() {
        loop.attempt(() -> hosts.forget(this));
    }
}
