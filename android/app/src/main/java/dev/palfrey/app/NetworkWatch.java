package dev.palfrey.app;

import android.content.Context;
import android.net.ConnectivityManager;
import android.net.LinkProperties;
import android.net.Network;
import android.net.NetworkCapabilities;
import android.net.NetworkRequest;
import android.os.Handler;
import android.os.Looper;
import java.net.InetAddress;
import java.net.InterfaceAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.List;

/** Says when the phone joins or leaves a network, or prefers another. */
final class NetworkWatch {
    /** One change of network arrives as several callbacks. */
    private static final long SETTLE_MILLIS = 300;

    private final Handler main = new Handler(Looper.getMainLooper());
    private final ConnectivityManager manager;
    private final Runnable changed;
    private final Callback preferred = new Callback();
    private final Callback local = new Callback();

    NetworkWatch(Context context, Runnable changed) {
        this.changed = changed;
        manager = context.getSystemService(ConnectivityManager.class);
        manager.registerDefaultNetworkCallback(preferred, main);
        manager.registerNetworkCallback(new NetworkRequest.Builder()
                .addTransportType(NetworkCapabilities.TRANSPORT_WIFI)
                .addTransportType(NetworkCapabilities.TRANSPORT_ETHERNET)
                .build(), local, main);
    }

    void close() {
        manager.unregisterNetworkCallback(preferred);
        manager.unregisterNetworkCallback(local);
        main.removeCallbacks(changed);
    }

    static List<InetAddress> broadcastAddresses(Context context) {
        ConnectivityManager manager = context.getSystemService(ConnectivityManager.class);
        List<InetAddress> found = new ArrayList<>();
        for (Network network : manager.getAllNetworks()) {
            NetworkCapabilities kind = manager.getNetworkCapabilities(network);
            LinkProperties link = manager.getLinkProperties(network);
            if (kind == null || link == null || link.getInterfaceName() == null || !isLocal(kind)) continue;
            try {
                NetworkInterface adapter = NetworkInterface.getByName(link.getInterfaceName());
                if (adapter == null) continue;
                for (InterfaceAddress address : adapter.getInterfaceAddresses()) {
                    if (address.getBroadcast() != null) found.add(address.getBroadcast());
                }
            } catch (SocketException gone) {
                App.log("Could not read a network's addresses", gone);
            }
        }
        return found;
    }

    /** A VPN also has the transport of the network beneath it. */
    private static boolean isLocal(NetworkCapabilities kind) {
        return !kind.hasTransport(NetworkCapabilities.TRANSPORT_VPN)
                && (kind.hasTransport(NetworkCapabilities.TRANSPORT_WIFI)
                        || kind.hasTransport(NetworkCapabilities.TRANSPORT_ETHERNET));
    }

    private final class Callback extends ConnectivityManager.NetworkCallback {
        @Override
        public void onAvailable(Network network) {
            settle();
        }

        @Override
        public void onLost(Network network) {
            settle();
        }

        private void settle() {
            main.removeCallbacks(changed);
            main.postDelayed(changed, SETTLE_MILLIS);
        }
    }
}
