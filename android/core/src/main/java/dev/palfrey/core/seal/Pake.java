package dev.palfrey.core.seal;

import java.math.BigInteger;
import java.security.GeneralSecurityException;
import org.bouncycastle.math.ec.ECPoint;
import org.bouncycastle.util.encoders.Hex;

/** The client's two steps of a pairing: SPAKE2 on the code, then a Noise handshake that confirms its key. */
public final class Pake {
    private static final String G = "5866666666666666666666666666666666666666666666666666666666666666";
    private static final String M = "15cfd18e385952982b6a8f8c7854963b58e34388c8e6dae891db756481a02312";
    private static final String N = "f04f2e7eb734b2a8f8b472eaf9c3c632576ac64aea650b496a8a20ff00e583c3";
    private static final int ASK = 1, PROVE = 2, CLIENT = 0x41, HOST = 0x42;

    private Pake() {}

    /** {@code entropy} is 64 random bytes. */
    public static Handshake<Handshake<byte[]>> ask(String code, byte[] applicant, byte[] entropy, KeyPair ephemeral)
            throws GeneralSecurityException {
        byte[] stretched = Bytes.hkdf(Bytes.utf8(code), Bytes.EMPTY, Bytes.utf8("SPAKE2 pw"), 48);
        BigInteger w = new BigInteger(1, stretched).mod(Points.ORDER);
        BigInteger x = new BigInteger(1, Bytes.reversed(entropy)).mod(Points.ORDER);
        byte[] own = Points.encode(point(G).multiply(x).add(point(M).multiply(w)));
        byte[] share = Bytes.tagged(CLIENT, own);
        // The library's time depends on the scalar, so the password is used before anyone can start a stopwatch.
        ECPoint mask = point(N).multiply(w);
        return new Handshake<>(Bytes.tagged(ASK, share), answer -> {
            if (answer.length == 0 || answer[0] != HOST) {
                throw new GeneralSecurityException("That is not a host's share.");
            }
            byte[] theirs = Bytes.from(answer, 1);
            byte[] shared = Points.encode(Points.decode(theirs).subtract(mask).multiply(x));
            byte[] key = Bytes.sha256(hash(code), hash("palfrey client"), hash("palfrey host"), own, theirs, shared);
            Handshake<byte[]> noise = Noise.startNnPsk0("palfrey pairing 1", key, applicant, ephemeral);
            return new Handshake<>(Bytes.tagged(PROVE, share, noise.message), noise::finish);
        });
    }

    private static ECPoint point(String hex) throws GeneralSecurityException {
        return Points.decode(Hex.decode(hex));
    }

    private static byte[] hash(String text) {
        return Bytes.sha256(Bytes.utf8(text));
    }
}
