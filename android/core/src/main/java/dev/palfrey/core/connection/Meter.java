package dev.palfrey.core.connection;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.SocketFactory;

/**
 * Makes one WebSocket's sockets, which fail when too much comes with no whole message. OkHttp has no such limit, and
 * anyone on the Wi-Fi can answer a probe. Android 10's TLS reads the descriptor itself, and so goes unmetered.
 */
final class Meter extends SocketFactory {
    /** A message has at most 64 KiB. The rest is room for handshakes, and for what is read ahead. */
    private static final int MOST_BYTES = 256 << 10;

    private final AtomicInteger taken = new AtomicInteger();

    /** A whole message has come. */
    void reset() {
        taken.set(0);
    }

    @Override
    public Socket createSocket() {
        return new Socket() {
            @Override
            public InputStream getInputStream() throws IOException {
                return new Metered(super.getInputStream());
            }
        };
    }

    private final class Metered extends FilterInputStream {
        Metered(InputStream in) {
            super(in);
        }

        @Override
        public int read() throws IOException {
            count(1);
            return in.read();
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            int read = in.read(bytes, offset, length);
            count(Math.max(read, 0));
            return read;
        }

        private void count(int bytes) throws IOException {
            if (taken.addAndGet(bytes) > MOST_BYTES) throw new IOException("A message is too large.");
        }
    }

    /** OkHttp connects its sockets itself, and so calls none of these four. */
    @Override
    public Socket createSocket(String host, int port) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress from, int fromPort) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(InetAddress host, int port) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress from, int fromPort) {
        throw new UnsupportedOperationException();
    }
}
