package dev.palfrey.core.support;

import dev.palfrey.core.seal.Bytes;
import java.io.BufferedReader;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicInteger;
import okio.ByteString;

/** A WebSocket server on loopback, for what no real host or relay says. It serves one caller at a time. */
public final class Impostor implements AutoCloseable {
    public interface Script {
        void play(DataOutputStream out) throws IOException;
    }

    private static final String KEY = "Sec-WebSocket-Key: ", SALT = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";

    public final AtomicInteger callers = new AtomicInteger(), hangUps = new AtomicInteger();
    private final ServerSocket server;

    public Impostor(int port, Script script) throws IOException {
        server = new ServerSocket(port, 50, InetAddress.getLoopbackAddress());
        Thread serving = new Thread(() -> {
            while (!server.isClosed()) {
                try (Socket socket = server.accept()) {
                    callers.incrementAndGet();
                    script.play(upgrade(socket));
                    // Closing with its words unread would reset the connection, and lose what was said.
                    socket.shutdownOutput();
                    while (socket.getInputStream().read() >= 0) continue;
                } catch (IOException gone) {
                    hangUps.incrementAndGet();
                }
            }
        });
        serving.setDaemon(true);
        serving.start();
    }

    /** Starts a binary message of this length. */
    public static void announce(DataOutputStream out, long bytes) throws IOException {
        out.write(new byte[] {(byte) 0x82, 127});
        out.writeLong(bytes);
    }

    private static DataOutputStream upgrade(Socket socket) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream(), StandardCharsets.UTF_8));
        String key = "";
        for (String line; (line = in.readLine()) != null && !line.isEmpty(); ) {
            if (line.startsWith(KEY)) key = line.substring(KEY.length());
        }
        DataOutputStream out = new DataOutputStream(socket.getOutputStream());
        out.write(Bytes.utf8("HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
                + "Sec-WebSocket-Accept: " + ByteString.encodeUtf8(key + SALT).sha1().base64() + "\r\n\r\n"));
        return out;
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
