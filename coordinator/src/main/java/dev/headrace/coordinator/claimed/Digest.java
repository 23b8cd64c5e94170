package dev.headrace.coordinator.claimed;

import dev.headrace.cluster.flow.FlowRule;
import dev.headrace.cluster.format.Encoder;
import dev.headrace.cluster.format.FlowForms;
import dev.headrace.coordinator.group.ClusterView.KnownNode;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Versions of lists. They depend on the content alone, so every coordinator gives the same list the same version, and
 * none needs to be stored.
 */
final class Digest {
    private Digest() {}

    /** The finaliser of SplitMix64, in which each bit of the input moves about half of the output's. */
    static long mix(long soFar, long field) {
        long bits = (soFar ^ field) + 0x9e3779b97f4a7c15L;
        bits = (bits ^ (bits >>> 30)) * 0xbf58476d1ce4e5b9L;
        bits = (bits ^ (bits >>> 27)) * 0x94d049bb133111ebL;
        return bits ^ (bits >>> 31);
    }

    static long mix(long soFar, @Nullable String text) {
        long digest = mix(soFar, text == null ? -1 : text.length());
        for (int i = 0; text != null && i < text.length(); i++) {
            digest = mix(digest, text.charAt(i));
        }
        return digest;
    }

    static String version(long digest) {
        return HexFormat.of().toHexDigits(digest);
    }

    static String versionOfRules(List<FlowRule> rules) {
        long digest = 0;
        for (byte each : new Encoder(0, 0).list(rules, FlowForms::write).finish()) {
            digest = mix(digest, each);
        }
        return version(digest);
    }

    static String versionOf(List<KnownNode> nodes) {
        long digest = 0;
        for (KnownNode node : nodes) {
            digest = mix(mix(mix(mix(digest, node.id()), node.host()), node.port()), node.rack());
        }
        return version(digest);
    }
}
