package dev.palfrey.core.connection;

import dev.palfrey.core.Platform;
import dev.palfrey.core.base.Loop;
import dev.palfrey.core.pairing.Addresses;
import dev.palfrey.core.seal.Bytes;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.SocketTimeoutException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Asks the local networks where a host is. Anyone can answer, so an answer is only worth a handshake. */
final class Probe {
    /** Wi-Fi loses broadcasts, so it asks more than once. */
    private static final int ROUNDS = 3, ROUND_MS = 400, MOST_ANSWERS = 8;

    private volatile boolean isCancelled;

    /** Both callbacks come on the loop, and neither after {@link #cancel}. */
    Probe(Loop loop, String host, int port, Consumer<Way> found, Runnable ended) {
        Consumer<Runnable> tell = news -> loop.post(() -> {
            if (!isCancelled) news.run();
        });
        loop.work(() -> {
            try {
                ask(loop.platform, host, port, way -> tell.accept(() -> found.accept(way)));
            } finally {
                tell.accept(ended);
            }
        });
    }

    void cancel() {
        isCancelled = true;
    }

    private void ask(Platform platform, String host, int port, Consumer<Way> found) throws IOException {
        List<InetAddress> networks = platform.broadcastAddresses();
        if (networks.isEmpty()) return;
        byte[] question = Bytes.utf8("palfrey? " + host), answer = Bytes.utf8("palfrey! " + host);
        Set<String> answered = new HashSet<>();
        try (DatagramSocket socket = new DatagramSocket()) {
            socket.setBroadcast(true);
            for (int round = 0; round < ROUNDS && !isCancelled; round++) {
                if (!broadcast(socket, question, networks, port)) return;
                long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(ROUND_MS);
                for (DatagramPacket heard; (heard = receive(socket, answer.length + 1, end)) != null; ) {
                    String ip = heard.getAddress().getHostAddress();
                    boolean isAnswer = Arrays.equals(Arrays.copyOf(heard.getData(), heard.getLength()), answer);
                    if (isAnswer && Addresses.isNear(ip) && answered.size() < MOST_ANSWERS && answered.add(ip)) {
                        found.accept(Way.nearby(ip, port));
                    }
                }
            }
        }
    }

    /** Returns whether any of the networks took it. */
    private static boolean broadcast(DatagramSocket socket, byte[] question, List<InetAddress> networks, int port) {
        int left = networks.size();
        for (InetAddress network : networks) {
            try {
                socket.send(new DatagramPacket(question, question.length, network, port));
            } catch (IOException gone) {
                left--;
            }
        }
        return left > 0;
    }

    /** Null once the time is up. */
    private static DatagramPacket receive(DatagramSocket socket, int bytes, long endNanos) throws IOException {
        long left = TimeUnit.NANOSECONDS.toMillis(endNanos - System.nanoTime());
        if (left <= 0) return null;
        DatagramPacket packet = new DatagramPacket(new byte[bytes], bytes);
        socket.setSoTimeout((int) left);
        try {
            socket.receive(packet);
            return packet;
        } catch (SocketTimeoutException silence) {
            return null;
        }
    }
}
