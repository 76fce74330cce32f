package dev.palfrey.core.connection;

import dev.palfrey.core.base.Loop;
import java.net.Proxy;
import java.util.Collections;
import java.util.concurrent.TimeUnit;
import okhttp3.ConnectionPool;
import okhttp3.Dispatcher;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;

/** The HTTP clients that all hosts share. */
public final class Network {
    private static final int MOST_SOCKETS = 1024;

    final Loop loop;
    private final OkHttpClient far, near;
    /** It keeps nothing idle, so that each WebSocket gets a socket from its own meter. */
    private final ConnectionPool unshared = new ConnectionPool(0, 1, TimeUnit.MINUTES);

    public Network(Loop loop) {
        this.loop = loop;
        // An open WebSocket counts as a running request.
        Dispatcher dispatcher = new Dispatcher();
        dispatcher.setMaxRequests(MOST_SOCKETS);
        dispatcher.setMaxRequestsPerHost(MOST_SOCKETS);
        far = new OkHttpClient.Builder()
                .dispatcher(dispatcher)
                .protocols(Collections.singletonList(Protocol.HTTP_1_1))
                .followRedirects(false)
                .build();
        near = far.newBuilder().proxy(Proxy.NO_PROXY).build();
    }

    public OkHttpClient clientFor(String address) {
        return address.startsWith("http://") ? near : far;
    }

    OkHttpClient clientFor(String address, Meter meter) {
        return clientFor(address).newBuilder().connectionPool(unshared).socketFactory(meter).build();
    }

    public void close() {
        far.dispatcher().executorService().shutdown();
        far.connectionPool().evictAll();
    }
}
