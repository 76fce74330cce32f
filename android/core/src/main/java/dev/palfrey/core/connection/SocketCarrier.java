package dev.palfrey.core.connection;

import dev.palfrey.core.base.Loop;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import okhttp3.Request;
import okhttp3.Response;
import okhttp3.WebSocket;
import okhttp3.WebSocketListener;
import okio.ByteString;

/** A WebSocket with one record in each message. Its events come on the loop. */
final class SocketCarrier extends WebSocketListener implements Carrier {
    private static final int WAITING_MESSAGES = 64, PATIENCE_SECONDS = 30, NORMAL_CLOSURE = 1000;

    private final Loop loop;
    private final Carrier.Events events;
    private final Meter meter = new Meter();
    private final WebSocket socket;
    /** Stops the reader while the loop is behind, so that a flood can't fill the memory. */
    private final Semaphore room = new Semaphore(WAITING_MESSAGES);
    private boolean isOpen, isClosed;

    SocketCarrier(Network network, String url, Carrier.Events events) {
        loop = network.loop;
        this.events = events;
        socket = network.clientFor(url, meter).newWebSocket(new Request.Builder().url(url).build(), this);
    }

    @Override
    public void send(byte[] record) {
        socket.send(ByteString.of(record));
    }

    @Override
    public void close() {
        isClosed = true;
        if (isOpen) socket.close(NORMAL_CLOSURE, null);
        else socket.cancel();
    }

    @Override
    public void onOpen(WebSocket opened, Response response) {
        loop.post(() -> {
            isOpen = true;
            if (!isClosed) events.ready();
        });
    }

    @Override
    public void onMessage(WebSocket from, String text) {
        onMessage(from, ByteString.encodeUtf8(text));
    }

    @Override
    public void onMessage(WebSocket from, ByteString bytes) {
        meter.reset();
        try {
            if (!room.tryAcquire(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
                from.cancel();
                return;
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            from.cancel();
            return;
        }
        loop.post(() -> {
            room.release();
            if (!isClosed) events.record(bytes.toByteArray());
        });
    }

    @Override
    public void onClosing(WebSocket from, int code, String reason) {
        lost();
    }

    @Override
    public void onFailure(WebSocket from, Throwable cause, Response response) {
        lost();
    }

    private void lost() {
        loop.post(() -> {
            if (!isClosed) events.lost(Trouble.UNREACHABLE);
        });
    }
}
