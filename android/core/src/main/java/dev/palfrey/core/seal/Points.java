package dev.palfrey.core.seal;

import java.math.BigInteger;
import java.security.GeneralSecurityException;
import org.bouncycastle.math.ec.ECCurve;
import org.bouncycastle.math.ec.ECFieldElement;
import org.bouncycastle.math.ec.ECPoint;
import org.bouncycastle.math.ec.custom.djb.Curve25519;
import org.bouncycastle.util.BigIntegers;

/**
 * Ed25519's points, as Bouncy Castle can add them. It exposes arithmetic only on the curve's Weierstrass form, so this
 * converts to and from that, by the maps in section 4.1 of RFC 7748.
 */
final class Points {
    private static final ECCurve CURVE = new Curve25519();
    private static final ECFieldElement ONE = element(1);
    private static final ECFieldElement D = element(121665).negate().divide(element(121666));
    private static final ECFieldElement SHIFT = element(486662).divide(element(3));
    private static final ECFieldElement SCALE = element(486664).negate().sqrt();

    static final BigInteger ORDER = CURVE.getOrder();

    private Points() {}

    private static ECFieldElement element(long value) {
        return CURVE.fromBigInteger(BigInteger.valueOf(value));
    }

    /** Also refuses the two points that the map leaves out, which no honest share is. */
    static ECPoint decode(byte[] encoded) throws GeneralSecurityException {
        BigInteger number = new BigInteger(1, Bytes.reversed(encoded));
        if (encoded.length != 32 || !CURVE.isValidFieldElement(number.clearBit(255))) throw notAPoint();
        ECFieldElement y = CURVE.fromBigInteger(number.clearBit(255));
        ECFieldElement x = y.square().subtract(ONE).divide(D.multiply(y.square()).add(ONE)).sqrt();
        if (x == null || x.isZero()) throw notAPoint();
        if (x.testBitZero() != number.testBit(255)) x = x.negate();
        ECFieldElement u = ONE.add(y).divide(ONE.subtract(y));
        return CURVE.createPoint(u.add(SHIFT).toBigInteger(), SCALE.multiply(u).divide(x).toBigInteger());
    }

    static byte[] encode(ECPoint point) throws GeneralSecurityException {
        ECPoint affine = point.normalize();
        if (affine.isInfinity() || affine.getAffineYCoord().isZero()) throw notAPoint();
        ECFieldElement u = affine.getAffineXCoord().subtract(SHIFT);
        ECFieldElement x = SCALE.multiply(u).divide(affine.getAffineYCoord());
        BigInteger y = u.subtract(ONE).divide(u.add(ONE)).toBigInteger();
        return Bytes.reversed(BigIntegers.asUnsignedByteArray(32, x.testBitZero() ? y.setBit(255) : y));
    }

    private static GeneralSecurityException notAPoint() {
        return new GeneralSecurityException("That is not a usable point.");
    }
}
