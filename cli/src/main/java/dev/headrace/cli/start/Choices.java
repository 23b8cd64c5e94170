package dev.headrace.cli.start;

import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Logging;
import dev.headrace.protocol.Refusal;
import dev.headrace.server.NodeConfig;
import dev.headrace.server.StartupException;
import java.util.EnumMap;
import java.util.Map;
import java.util.TreeMap;

/** The options and settings from one source, or from several laid over each other. */
final class Choices {
    final Map<StartOption, Given> options = new EnumMap<>(StartOption.class);
    final Map<String, Given> settings = new TreeMap<>();

    /** Fills in whatever this source left open. */
    void addWeaker(Choices weaker) {
        weaker.options.forEach(options::putIfAbsent);
        weaker.settings.forEach(settings::putIfAbsent);
    }

    void applyLogFormat() {
        Given format = options.get(StartOption.LOG_FORMAT);
        if (format != null && format.asOneOf("text", "json").equals("json") && !Logging.useJson()) {
            throw Failure.usage(format.origin()
                    + " has no effect while logback.configurationFile is set. Choose the format in that file.");
        }
    }

    NodeConfig toNodeConfig() {
        NodeConfig.Builder builder = NodeConfig.builder();
        options.forEach((option, value) -> apply(builder, option, value));
        settings.forEach((name, value) -> {
            try {
                builder.set(name, NodeConfig.Builder.setting(name).normalize(value.text()));
            } catch (Refusal e) {
                throw Failure.usage(value.origin() + ": " + e.getMessage());
            }
        });
        try {
            return builder.build();
        } catch (StartupException e) {
            throw Failure.usage(String.valueOf(e.getMessage()));
        }
    }

    private static NodeConfig.Builder apply(NodeConfig.Builder builder, StartOption option, Given value) {
        return switch (option) {
            case DATA_DIR -> builder.dataDir(value.asPath());
            case PORT -> builder.port(value.asPort());
            case PEER_PORT -> builder.peerPort(value.asPort());
            case RAFT_PORT -> builder.raftPort(value.asPort());
            case OPS_PORT -> builder.opsPort(value.asPort());
            case BIND -> builder.bind(value.asHost("--port"));
            case INSECURE -> builder.insecure(value.asBoolean());
            case ADVERTISE -> builder.advertise(value.asEndpoint());
            case LISTENER -> {
                ListenerText.parse(value).forEach(builder::listener);
                yield builder;
            }
            case PEER_ADVERTISE -> builder.peerAdvertise(value.asEndpoint());
            case SEEDS -> builder.seeds(value.asEndpoints());
            case JOIN -> builder.join(value.asEndpoints());
            case CLUSTER_NAME -> builder.clusterName(value.text());
            case RACK -> builder.rack(value.text());
            case ADMIN_PASSWORD_FILE -> builder.adminPasswordFile(value.asPath());
            case LOG_FORMAT, CONFIG -> builder;
        };
    }
}
