package dev.palfrey.core.pairing;

import dev.palfrey.core.KeyWrapper;
import dev.palfrey.core.base.Document;
import dev.palfrey.core.base.Json;
import dev.palfrey.core.base.Refusal;
import dev.palfrey.core.seal.Bytes;
import dev.palfrey.core.seal.KeyPair;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.bouncycastle.math.ec.rfc8032.Ed25519;
import org.json.JSONObject;

/** What the phone holds of one host. Its two private keys are stored only wrapped. */
public final class Pairing {
    /** These go into routes and the names of files. */
    private static final Pattern ID = Pattern.compile("[0-9A-Za-z]{1,64}");
    private static final String APPROVAL = "palfrey approval\n";

    public final String host, name, client, address;
    /** Null when the address leads straight to the host. */
    public final String ticket;
    /** The LAN address that it paired at, if {@code address} is the host's relay or tunnel instead. Else null. */
    public final String nearby;
    public final byte[] hostKey;
    public final KeyPair channelKey;
    private final JSONObject admission;
    private final byte[] secrets;

    /** {@code secrets} is the channel's private key and then the approval key's seed. */
    private Pairing(JSONObject admission, String address, String nearby, byte[] secrets)
            throws GeneralSecurityException {
        this.admission = admission;
        this.address = address;
        this.nearby = nearby;
        this.secrets = secrets;
        host = Json.text(admission, "host", "");
        name = Json.text(admission, "name", "");
        client = Json.text(admission, "client", "");
        ticket = Json.text(admission, "ticket");
        String key = Json.text(admission, "key", "");
        boolean isTicket = ticket == null || ticket.matches("[\\w-]+\\.[\\w-]+\\.[\\w+/=-]+");
        if (!ID.matcher(host).matches() || !key.matches("[A-Za-z0-9+/]{43}=") || !isTicket) {
            throw new GeneralSecurityException("That is not an admission.");
        }
        hostKey = Bytes.fromBase64(key);
        channelKey = channelKey(secrets);
    }

    /** A host that was reached through its LAN listener names its relay or tunnel, and the ticket is for that. */
    static Pairing admitted(JSONObject admission, String pairedAt, byte[] secrets) throws GeneralSecurityException {
        String named = Json.text(admission, "address");
        if (named == null) return new Pairing(admission, pairedAt, null, secrets);
        String far = Addresses.origin(named);
        // A host also takes plain HTTP to a local name, which the phone doesn't. That leaves the LAN alone.
        if (far == null) return new Pairing(Json.put(admission, "ticket", null), pairedAt, null, secrets);
        return new Pairing(admission, far, pairedAt.startsWith("http://") ? pairedAt : null, secrets);
    }

    static byte[] newSecrets() {
        return Bytes.random(KeyPair.BYTES + Ed25519.SECRET_KEY_SIZE);
    }

    static KeyPair channelKey(byte[] secrets) {
        return new KeyPair(Arrays.copyOf(secrets, KeyPair.BYTES));
    }

    static byte[] approvalKey(byte[] secrets) {
        byte[] key = new byte[Ed25519.PUBLIC_KEY_SIZE];
        Ed25519.generatePublicKey(secrets, KeyPair.BYTES, key, 0);
        return key;
    }

    public static Pairing read(Document document, KeyWrapper wrapper) throws IOException, GeneralSecurityException {
        JSONObject stored = document.read();
        byte[] secrets = wrapper.unwrap(Bytes.fromBase64(Json.text(stored, "wrapped", "")));
        return new Pairing(
                Json.child(stored, "admission"), Json.text(stored, "address"), Json.text(stored, "nearby"), secrets);
    }

    public JSONObject toStored(KeyWrapper wrapper) throws GeneralSecurityException {
        return Json.object("admission", admission, "address", address, "nearby", nearby,
                "wrapped", Bytes.base64(wrapper.wrap(secrets.clone())));
    }

    /** The signature in Base64. The key signs nothing but approvals, whatever the page asks. */
    public String sign(String text) throws Refusal {
        if (!text.startsWith(APPROVAL)) throw new Refusal("forbidden", "This key signs only approvals.");
        byte[] message = Bytes.utf8(text), signature = new byte[Ed25519.SIGNATURE_SIZE];
        Ed25519.sign(secrets, KeyPair.BYTES, message, 0, message.length, signature, 0);
        return Bytes.base64(signature);
    }
}
