package dev.headrace.cluster.acl;

import io.netty.util.NetUtil;
import org.jspecify.annotations.Nullable;

/** The addresses that an ACL's host stands for: all, one, or a network such as {@code 10.1.0.0/16}. Immutable. */
final class Hosts {
    static final String WILDCARD = "*";

    private static final Hosts ALL = new Hosts(new byte[0], 0);

    private final byte[] network;
    private final int bits;

    private Hosts(byte[] network, int bits) {
        this.network = network;
        this.bits = bits;
    }

    /** Null if it is none of these. A name is never looked up. */
    static @Nullable Hosts parse(String text) {
        if (text.equals(WILDCARD)) {
            return ALL;
        }
        int slash = text.indexOf('/');
        byte[] network = NetUtil.createByteArrayFromIpAddressString(slash < 0 ? text : text.substring(0, slash));
        if (network == null || isMappedIpv4(network) || (slash >= 0 && !text.matches(".*/[0-9]{1,3}"))) {
            return null;
        }
        int allBits = network.length * Byte.SIZE;
        int bits = slash < 0 ? allBits : Integer.parseInt(text.substring(text.lastIndexOf('/') + 1));
        return bits > allBits || slash != text.lastIndexOf('/') ? null : new Hosts(network, bits);
    }

    /** Java shows such a caller by its IPv4 address, so this form would match nobody. */
    private static boolean isMappedIpv4(byte[] address) {
        return new Hosts(new byte[] {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1, -1, 0, 0, 0, 0}, 96).include(address);
    }

    boolean include(byte[] address) {
        if (network.length == 0) {
            return true;
        }
        if (address.length != network.length) {
            return false;
        }
        for (int i = 0; i * Byte.SIZE < bits; i++) {
            int mask = (0xff00 >> Math.min(Byte.SIZE, bits - i * Byte.SIZE)) & 0xff;
            if (((address[i] ^ network[i]) & mask) != 0) {
                return false;
            }
        }
        return true;
    }
}
