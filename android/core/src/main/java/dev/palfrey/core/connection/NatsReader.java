package dev.palfrey.core.connection;

import dev.palfrey.core.seal.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Reads a NATS server's operations, which a WebSocket's messages split anywhere. */
final class NatsReader {
    /** More than a relay lets through in one message. */
    private static final int MOST_BYTES = 128 << 10;

    static final class Operation {
        final String line;
        final String[] words;
        final byte[] payload;

        private Operation(String line, String[] words, byte[] payload) {
            this.line = line;
            this.words = words;
            this.payload = payload;
        }
    }

    private byte[] held = {};

    /** Null if the stream makes no sense. */
    List<Operation> read(byte[] bytes) {
        List<Operation> operations = new ArrayList<>();
        held = Bytes.join(held, bytes);
        int taken = 0;
        for (int start; (start = afterLine(taken)) > 0; ) {
            String line = Bytes.text(Arrays.copyOfRange(held, taken, start)).trim();
            String[] words = line.split("\\s+");
            boolean hasPayload = words[0].equals("MSG") || words[0].equals("HMSG");
            if (hasPayload && !words[words.length - 1].matches("[0-9]{1,6}")) return null;
            int length = hasPayload ? Integer.parseInt(words[words.length - 1]) : 0;
            if (length > MOST_BYTES) return null;
            int end = hasPayload ? start + length + 2 : start;
            if (end > held.length) break;
            operations.add(new Operation(line, words, Arrays.copyOfRange(held, start, start + length)));
            taken = end;
        }
        held = Arrays.copyOfRange(held, taken, held.length);
        return held.length > 2 * MOST_BYTES ? null : operations;
    }

    private int afterLine(int from) {
        for (int at = from; at < held.length; at++) {
            if (held[at] == '\n') return at + 1;
        }
        return 0;
    }
}
