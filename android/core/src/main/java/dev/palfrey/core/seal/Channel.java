package dev.palfrey.core.seal;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A sealed session: frames of any size in numbered records, taken once and in order, or not at all. */
public final class Channel {
    private static final int HELLO = 1, WELCOME = 2, SEALED = 3, RESET = 4;
    private static final int PART = 0, LAST_PART = 1, ACK = 2, PING = 3, BYE = 4;
    private static final int HEAD_BYTES = 9, PART_BYTES = 60 << 10, FRAME_BYTES = 32 << 20;
    private static final int WINDOW = 512 << 10, ACKNOWLEDGE_AFTER = 128 << 10;

    /** What a record held. Either part can be null. */
    public static final class Opened {
        /** To be dropped. */
        public static final Opened JUNK = new Opened(null, null);
        /** The session is over. */
        public static final Opened BROKEN = new Opened(null, null);

        public final byte[] frame, reply;

        private Opened(byte[] frame, byte[] reply) {
            this.frame = frame;
            this.reply = reply;
        }
    }

    private final Aead up, down;
    private ByteArrayOutputStream parts = new ByteArrayOutputStream();
    private long toSend, toTake, sent, sentAcked, taken, takenAcked;

    Channel(Aead up, Aead down) {
        this.up = up;
        this.down = down;
    }

    public static Handshake<Channel> greet(KeyPair own, byte[] host, KeyPair ephemeral)
            throws GeneralSecurityException {
        Handshake<Channel> noise = Noise.startIk("palfrey channel 1", own, host, ephemeral);
        return new Handshake<>(Bytes.tagged(HELLO, noise.message), welcome -> noise.finish(Bytes.from(welcome, 1)));
    }

    public static boolean isWelcome(byte[] record) {
        return record.length > 0 && record[0] == WELCOME;
    }

    public static boolean isReset(byte[] record) {
        return record.length == 1 && record[0] == RESET;
    }

    public long unacknowledged() {
        return sent - sentAcked;
    }

    public boolean hasRoom() {
        return unacknowledged() < WINDOW;
    }

    public List<byte[]> seal(byte[] frame) throws GeneralSecurityException {
        sent += frame.length;
        List<byte[]> records = new ArrayList<>();
        int at = 0;
        for (; frame.length - at > PART_BYTES; at += PART_BYTES) {
            records.add(record(PART, Arrays.copyOfRange(frame, at, at + PART_BYTES)));
        }
        records.add(record(LAST_PART, Bytes.from(frame, at)));
        return records;
    }

    public byte[] ping() throws GeneralSecurityException {
        return record(PING, Bytes.EMPTY);
    }

    public byte[] bye() throws GeneralSecurityException {
        return record(BYE, Bytes.EMPTY);
    }

    public Opened open(byte[] record) throws GeneralSecurityException {
        if (record.length < HEAD_BYTES || record[0] != SEALED) return Opened.JUNK;
        long number = ByteBuffer.wrap(record).getLong(1);
        if (number < toTake) return Opened.JUNK;
        byte[] plain;
        try {
            plain = down.open(number, Bytes.from(record, HEAD_BYTES), Bytes.EMPTY);
        } catch (GeneralSecurityException altered) {
            return Opened.JUNK;
        }
        if (number > toTake || plain.length == 0) return Opened.BROKEN;
        toTake++;

        int kind = plain[0], length = plain.length - 1;
        if ((kind == PART || kind == LAST_PART) && parts.size() + length <= FRAME_BYTES) {
            parts.write(plain, 1, length);
            taken += length;
        } else if (kind == ACK && length == 8) {
            sentAcked = Math.min(ByteBuffer.wrap(plain).getLong(1), sent);
        } else if (kind != PING) {
            return Opened.BROKEN;
        }
        boolean isAckDue = kind == PING || taken - takenAcked >= ACKNOWLEDGE_AFTER;
        return new Opened(kind == LAST_PART ? takeFrame() : null, isAckDue ? ack() : null);
    }

    private byte[] takeFrame() {
        byte[] frame = parts.toByteArray();
        parts = new ByteArrayOutputStream();
        return frame;
    }

    private byte[] ack() throws GeneralSecurityException {
        takenAcked = taken;
        return record(ACK, Bytes.bigEndian(taken));
    }

    private byte[] record(int kind, byte[] content) throws GeneralSecurityException {
        long number = toSend++;
        return Bytes.tagged(SEALED, Bytes.bigEndian(number), up.seal(number, Bytes.tagged(kind, content), Bytes.EMPTY));
    }
}
