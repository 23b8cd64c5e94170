package dev.headrace.server.login;

import dev.headrace.protocol.Text;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The time that failed logins have cost their senders. Each adds to two debts, which time pays off: that of the address
 * with the name, and a more lenient one of the address. No debt is a name's alone, so nobody can lock a user out from
 * elsewhere. Its owner guards it.
 */
final class Failures {
    static final int MAX_REMEMBERED = 10_000;

    private static final int IPV6_NETWORK_BYTES = 8;
    private static final int MAX_NAME_BYTES = 256;

    private final Debts ofNames = new Debts(1_000, 5_000);
    private final Debts ofAddresses = new Debts(100, 10_000);

    private static final class Debts {
        private final long costMs;
        private final long graceMs;
        /** Those that failed longest ago come first. */
        private final Map<String, Long> paidAtMs = new LinkedHashMap<>();

        Debts(long costMs, long graceMs) {
            this.costMs = costMs;
            this.graceMs = graceMs;
        }

        long waitMs(String key, long nowMs) {
            return Math.max(0, paidAtMs.getOrDefault(key, nowMs) - nowMs - graceMs);
        }

        void add(String key, long nowMs) {
            Long before = paidAtMs.remove(key);
            paidAtMs.put(key, (before == null ? nowMs : Math.max(before, nowMs)) + costMs);
            if (paidAtMs.size() > MAX_REMEMBERED) {
                paidAtMs.remove(paidAtMs.keySet().iterator().next());
            }
        }
    }

    /** How long the verdict on an attempt is held back, whichever it is. */
    long waitMs(InetAddress from, String name, long nowMs) {
        return Math.max(ofNames.waitMs(key(from, name), nowMs), ofAddresses.waitMs(key(from), nowMs));
    }

    void add(InetAddress from, String name, long nowMs) {
        ofNames.add(key(from, name), nowMs);
        ofAddresses.add(key(from), nowMs);
    }

    private static String key(InetAddress from, String name) {
        return key(from) + " " + Text.cut(name, MAX_NAME_BYTES);
    }

    /** One machine commonly has a whole IPv6 network to choose addresses from. */
    private static String key(InetAddress from) {
        byte[] address = from.getAddress();
        return HexFormat.of().formatHex(Arrays.copyOf(address, Math.min(address.length, IPV6_NETWORK_BYTES)));
    }
}
