package dev.palfrey.core.connection;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;

import dev.palfrey.core.seal.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.Test;

public class NatsReaderTest {
    @Test
    public void operationsAreTheSameWhereverTheStreamIsSplit() {
        byte[] stream = Bytes.utf8("PING\r\nMSG a 1 4\r\nx\r\ny\r\nMSG b 2 0\r\n\r\nPONG\r\n");
        for (int cut = 0; cut <= stream.length; cut++) {
            NatsReader reader = new NatsReader();
            List<NatsReader.Operation> read = new ArrayList<>(reader.read(Arrays.copyOf(stream, cut)));
            read.addAll(reader.read(Arrays.copyOfRange(stream, cut, stream.length)));
            assertEquals(Arrays.asList("PING:", "MSG:x\r\ny", "MSG:", "PONG:"),
                    read.stream().map(it -> it.words[0] + ":" + Bytes.text(it.payload)).collect(Collectors.toList()));
        }
    }

    @Test
    public void aStreamThatMakesNoSenseIsGivenUp() {
        for (String line :
                Arrays.asList("MSG\r\n", "MSG a 1 -1\r\n", "MSG a 1 999999\r\n", "MSG a 1 99999999999\r\n")) {
            assertNull(line, new NatsReader().read(Bytes.utf8(line)));
        }
        assertNull(new NatsReader().read(new byte[300_000]));
    }
}
