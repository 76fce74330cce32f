package dev.palfrey.core.pairing;

import dev.palfrey.core.base.Json;
import dev.palfrey.core.base.Refusal;
import dev.palfrey.core.seal.Bytes;
import dev.palfrey.core.seal.Handshake;
import dev.palfrey.core.seal.KeyPair;
import dev.palfrey.core.seal.Pake;
import java.io.IOException;
import java.security.GeneralSecurityException;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.json.JSONObject;

/** Trades a code for a pairing, through an address that is not trusted. */
public final class Exchange {
    private static final int TRIES = 3, ANSWER_BYTES = 64 << 10;
    private static final String ANOTHER = "`palfrey pair` on the host makes a new one.";

    private Exchange() {}

    /** It blocks. Only the owner may start it again, since each start gives whoever answers one guess at the code. */
    public static Pairing pair(OkHttpClient http, Invite invite, String label) throws Refusal {
        byte[] secrets = Pairing.newSecrets();
        JSONObject applicant = Json.object("label", label, "key", Bytes.base64(Pairing.channelKey(secrets).publicKey),
                "approval_key", Bytes.base64(Pairing.approvalKey(secrets)));
        try {
            Handshake<Handshake<byte[]>> asking =
                    Pake.ask(invite.code, Bytes.utf8(applicant.toString()), Bytes.random(64), KeyPair.fresh());
            Handshake<byte[]> proving = asking.finish(step(http, invite, asking.message));
            JSONObject admission = Json.parse(Bytes.text(proving.finish(step(http, invite, proving.message))));
            return Pairing.admitted(admission == null ? new JSONObject() : admission, invite.address, secrets);
        } catch (GeneralSecurityException forged) {
            throw new Refusal("unauthorized", "The answer did not come from the host that has this code.");
        }
    }

    /** The host answers a repeat as it did the first time. */
    private static byte[] step(OkHttpClient http, Invite invite, byte[] message) throws Refusal {
        Request request = new Request.Builder()
                .url(invite.address + "/pair/" + invite.code.substring(0, 4))
                .post(RequestBody.create(MediaType.parse("application/octet-stream"), message))
                .build();
        Refusal unreachable = new Refusal(
                "unavailable", invite.address + " can't be reached.", "Check the address, and this phone's network.");
        Refusal refusal = unreachable;
        for (int tries = 0; tries < TRIES && refusal.code.equals("unavailable"); tries++) {
            try (Response response = http.newCall(request).execute()) {
                byte[] body = response.peekBody(ANSWER_BYTES).bytes();
                if (response.isSuccessful()) return body;
                JSONObject answer = Json.parse(Bytes.text(body));
                if (answer != null) refusal = refusal(Json.text(Json.child(answer, "error"), "code", ""));
            } catch (IOException unanswered) {
                refusal = unreachable;
            }
        }
        throw refusal;
    }

    /** Anyone on the way can write an error, so only its code is read. */
    private static Refusal refusal(String code) {
        switch (code) {
            case "unauthorized":
                return new Refusal(code, "That code is wrong.", "Check it. A code takes only a few tries.");
            case "not-found":
                return new Refusal(code, "That code has been used, has lapsed or was never given.", ANOTHER);
            case "conflict":
                return new Refusal(code, "Too many tries have come from your address.", "Wait a minute.");
            case "forbidden":
                return new Refusal(
                        code, "The host doesn't pair at this address.", "Use the one that came with the code.");
            case "unavailable":
                return new Refusal(code, "The host that has that code doesn't answer.");
            default:
                return new Refusal("invalid", "The pairing was refused.", ANOTHER);
        }
    }
}
