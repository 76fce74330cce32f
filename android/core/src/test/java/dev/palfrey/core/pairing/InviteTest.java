package dev.palfrey.core.pairing;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThrows;

import dev.palfrey.core.base.Refusal;
import java.util.Arrays;
import org.junit.Test;

public class InviteTest {
    @Test
    public void plainHttpIsOnlyForPrivateAndLoopbackAddresses() {
        for (String near :
                "10.0.0.5:7258 172.31.0.1 192.168.1.20:7258 127.0.0.1:1 localhost:7256 [::1]:7256".split(" ")) {
            assertEquals("http://" + near, Addresses.origin("http://" + near + "/"));
        }
        for (String far :
                "192.0.2.1 172.32.0.1 10.0.0.5.example.com 10.0.0.256 010.0.0.1 example.com a@10.0.0.5".split(" ")) {
            assertNull(far, Addresses.origin("http://" + far));
        }
    }

    @Test
    public void anAddressWithNoSchemeGetsTheLikelyOne() {
        assertEquals("https://relay.example", Addresses.origin(" Relay.example/path?x "));
        assertEquals("http://192.168.1.20:7258", Addresses.origin("192.168.1.20:7258"));
        assertNull(Addresses.origin(""));
        assertNull(Addresses.origin("ftp://relay.example"));
    }

    @Test
    public void aPrivateAddressWithNoPortMeansTheLanListener() throws Exception {
        for (String typed : Arrays.asList("192.168.1.20", "http://192.168.1.20", " 192.168.1.20/a:1 ")) {
            assertEquals(typed, "http://192.168.1.20:7258", new Invite(typed, "7K2MQX0411").address);
        }
        for (String whole : Arrays.asList("http://10.0.0.5:80", "http://10.0.0.5:7300", "https://10.0.0.5")) {
            assertEquals(whole, new Invite(whole, "7K2MQX0411").address);
        }
        assertEquals("http://10.0.0.5:80", new Invite("10.0.0.5:80", "7K2MQX0411").address);
    }

    @Test
    public void aLinkGivesItsOwnOriginUnlessItNamesAnother() throws Exception {
        assertEquals("https://relay.example", Invite.fromLink("https://relay.example/#pair=7k2mq-xo4il").address);
        assertEquals("https://b.example",
                Invite.fromLink("https://a.example/#pair=7K2MQX0411&at=https%3A%2F%2Fb.example").address);
        Invite nearby = Invite.fromLink("palfrey://app/#pair=7k2mq-xo4il&at=http://10.0.0.5:7258");
        assertEquals("http://10.0.0.5:7258 7K2MQX0411", nearby.address + " " + nearby.code);
    }

    @Test
    public void aLinkWithNoCodeOrNoSafeAddressIsRefused() {
        for (String link : Arrays.asList("", "https://a.example/#/tasks",
                     "https://a.example/#pair=", "https://a.example/#pair=7K2MQ", "palfrey://app/#pair=7K2MQX0411",
                     "palfrey://app/#pair=7K2MQX0411&at=http://example.com")) {
            assertEquals(link, "invalid", assertThrows(Refusal.class, () -> Invite.fromLink(link)).code);
        }
    }
}
