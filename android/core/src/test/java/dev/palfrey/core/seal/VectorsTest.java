package dev.palfrey.core.seal;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotNull;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThrows;

import dev.palfrey.core.base.Json;
import dev.palfrey.core.pairing.Invite;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.Collections;
import org.bouncycastle.math.ec.ECPoint;
import org.bouncycastle.math.ec.rfc8032.Ed25519;
import org.bouncycastle.util.encoders.Hex;
import org.json.JSONObject;
import org.junit.Before;
import org.junit.Test;

/** The vectors that the Rust and TypeScript sides are held to as well. */
public class VectorsTest {
    private JSONObject channel, pairing;

    @Before
    public void read() throws Exception {
        JSONObject vectors = new JSONObject(Bytes.text(Files.readAllBytes(Paths.get("crates/seal/vectors.json"))));
        channel = vectors.getJSONObject("channel");
        pairing = vectors.getJSONObject("pairing");
    }

    private static byte[] bytes(JSONObject vector, String name) {
        return Hex.decode(Json.text(vector, name));
    }

    private Handshake<Channel> greet() throws Exception {
        return Channel.greet(new KeyPair(bytes(channel, "client_private")), bytes(channel, "host_public"),
                new KeyPair(bytes(channel, "client_ephemeral")));
    }

    private Handshake<Handshake<byte[]>> ask(String code) throws Exception {
        return Pake.ask(code, Bytes.utf8(pairing.getString("applicant")), bytes(pairing, "client_random"),
                new KeyPair(bytes(pairing, "client_ephemeral")));
    }

    private byte[] record(int index) {
        return bytes(Json.objects(channel, "records").get(index), "record");
    }

    @Test
    public void aPairingHasTheSameBytes() throws Exception {
        Handshake<Handshake<byte[]>> asking = ask(new Invite("relay.example", pairing.getString("typed")).code);
        assertArrayEquals(bytes(pairing, "ask"), asking.message);
        Handshake<byte[]> proving = asking.finish(bytes(pairing, "share"));
        assertArrayEquals(bytes(pairing, "proof"), proving.message);
        assertEquals(pairing.getString("admission"), Bytes.text(proving.finish(bytes(pairing, "answer"))));
    }

    @Test
    public void anotherCodeOpensNoAdmission() throws Exception {
        Handshake<byte[]> proving = ask("7K2MQX0412").finish(bytes(pairing, "share"));
        assertThrows(GeneralSecurityException.class, () -> proving.finish(bytes(pairing, "answer")));
    }

    @Test
    public void aShareThatIsNoUsablePointIsRefused() throws Exception {
        String zeros = String.join("", Collections.nCopies(31, "00")), ones = zeros.replace('0', 'f');
        for (String share :
                Arrays.asList("", "42", "4201" + zeros, "4202" + zeros, "42" + ones + "7f", "4103" + zeros)) {
            assertThrows(share, GeneralSecurityException.class, () -> ask("7K2MQX0411").finish(Hex.decode(share)));
        }
    }

    @Test
    public void pointsAgreeWithTheLibrarysOwnPublicKeys() throws Exception {
        ECPoint base = Points.decode(Hex.decode("58" + String.join("", Collections.nCopies(31, "66"))));
        for (int round = 0; round < 20; round++) {
            byte[] seed = Bytes.sha256(new byte[] {(byte) round}), expected = new byte[32];
            Ed25519.generatePublicKey(seed, 0, expected, 0);
            byte[] half = Arrays.copyOf(java.security.MessageDigest.getInstance("SHA-512").digest(seed), 32);
            BigInteger scalar =
                    new BigInteger(1, Bytes.reversed(half)).shiftRight(3).shiftLeft(3).clearBit(255).setBit(254);
            assertArrayEquals(expected, Points.encode(base.multiply(scalar)));
            assertEquals(base.multiply(scalar), Points.decode(expected));
        }
    }

    @Test
    public void aSessionHasTheSameBytes() throws Exception {
        Handshake<Channel> greeting = greet();
        assertArrayEquals(bytes(channel, "hello"), greeting.message);
        Channel session = greeting.finish(bytes(channel, "welcome"));
        assertArrayEquals(record(0), session.seal(Bytes.utf8("a call")).get(0));
        assertEquals("its reply, in °C", Bytes.text(session.open(record(1)).frame));
        assertArrayEquals(record(2), session.ping());
        assertEquals(6, session.unacknowledged());
        assertNull(session.open(record(3)).frame);
        assertEquals(0, session.unacknowledged());
        assertArrayEquals(record(4), session.bye());
    }

    @Test
    public void aReplayedOrAlteredRecordIsDroppedAndAGapEndsTheSession() throws Exception {
        Channel session = greet().finish(bytes(channel, "welcome"));
        byte[] altered = record(1);
        altered[12] ^= 1;
        for (byte[] junk : Arrays.asList(altered, Arrays.copyOf(record(1), 12), new byte[0], record(0))) {
            assertEquals(Channel.Opened.JUNK, session.open(junk));
        }
        assertNotNull(session.open(record(1)).frame);
        assertEquals(Channel.Opened.JUNK, session.open(record(1)));
        assertEquals(Channel.Opened.BROKEN, greet().finish(bytes(channel, "welcome")).open(record(3)));
    }

    @Test
    public void anAlteredWelcomeIsRefused() {
        byte[] altered = bytes(channel, "welcome");
        altered[40] ^= 1;
        assertThrows(GeneralSecurityException.class, () -> greet().finish(altered));
        assertThrows(GeneralSecurityException.class, () -> greet().finish(new byte[] {2, 0}));
    }
}
