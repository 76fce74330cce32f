package dev.palfrey.core.connection;

import dev.palfrey.core.base.Json;
import dev.palfrey.core.seal.Bytes;
import java.util.List;
import java.util.Locale;
import org.bouncycastle.util.encoders.Hex;
import org.json.JSONObject;

/** Carries records through a relay, in the little of NATS's protocol that this takes. */
final class RelayCarrier implements Carrier {
    private enum Stage { NEW, ASKED, IN, CLOSED }

    private final Carrier socket;
    private final Events events;
    private final NatsReader reader = new NatsReader();
    private final String ticket, up, down, all;
    private Stage stage = Stage.NEW;

    RelayCarrier(Network network, Way way, Events events) {
        this.events = events;
        ticket = way.ticket;
        String[] parts = ticket.split("\\.");
        String mailbox = "palfrey." + parts[0], session = parts[1] + "." + Hex.toHexString(Bytes.random(12));
        up = mailbox + ".up." + session;
        down = mailbox + ".down." + session;
        all = mailbox + ".all";
        socket = new SocketCarrier(network, way.address + "/nats", new Incoming());
    }

    @Override
    public void send(byte[] record) {
        socket.send(Bytes.join(
                Bytes.utf8("PUB " + up + " " + down + " " + record.length + "\r\n"), record, Bytes.utf8("\r\n")));
    }

    @Override
    public void close() {
        stage = Stage.CLOSED;
        socket.close();
    }

    private void say(String line) {
        socket.send(Bytes.utf8(line + "\r\n"));
    }

    private void take(NatsReader.Operation operation) {
        String verb = operation.words[0];
        if (verb.equals("INFO") && stage == Stage.NEW) {
            stage = Stage.ASKED;
            JSONObject options = Json.object(
                    "auth_token", ticket, "verbose", false, "protocol", 1, "headers", true, "no_responders", true);
            say("CONNECT " + options + "\r\nPING");
        } else if (verb.equals("PONG") && stage == Stage.ASKED) {
            stage = Stage.IN;
            say("SUB " + down + " 1\r\nSUB " + all + " 2");
            events.ready();
        } else if (verb.equals("PING")) {
            say("PONG");
            events.stirred();
        } else if (verb.equals("-ERR")) {
            boolean isRefused = operation.line.toLowerCase(Locale.ROOT).contains("authorization violation");
            events.lost(isRefused ? Trouble.REFUSED : Trouble.UNREACHABLE);
        } else if (verb.equals("MSG") && operation.words[1].equals(down)) {
            events.record(operation.payload);
        } else if (verb.equals("MSG") || verb.equals("HMSG")) {
            // The host has come or gone, or else this is the status 503: nobody listens on `up`.
            events.lost(Trouble.AWAY);
        }
    }

    private final class Incoming implements Events {
        /** The server speaks first. */
        @Override
        public void ready() {}

        @Override
        public void record(byte[] bytes) {
            List<NatsReader.Operation> operations = reader.read(bytes);
            if (operations == null) {
                lost(Trouble.UNREACHABLE);
                return;
            }
            for (NatsReader.Operation operation : operations) {
                if (stage != Stage.CLOSED) take(operation);
            }
        }

        @Override
        public void stirred() {
            events.stirred();
        }

        @Override
        public void lost(Trouble trouble) {
            events.lost(trouble);
        }
    }
}
