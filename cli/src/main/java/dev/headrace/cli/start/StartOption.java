package dev.headrace.cli.start;

import java.util.Locale;

/** The options of {@code headrace start} besides {@code --set}. Each has a flag, a variable and a key in a file. */
enum StartOption {
    DATA_DIR("DIR", "Where everything is stored; made on first use. Default: ./data."),
    PORT("PORT", "For Kafka clients and HTTP. Default: 9092. With 0, free ports are picked for all three."),
    PEER_PORT("PORT", "For other nodes. Default: the port plus 1000."),
    RAFT_PORT("PORT", "For the metadata log. Default: the port plus 2000."),
    OPS_PORT("PORT", "A further port with only /healthz, /readyz and /metrics. Default: none."),
    BIND(
            "ADDRESS",
            "Where to listen. Default: 127.0.0.1. Beyond loopback it needs --insecure, or logins and TLS between nodes."),
    INSECURE("BOOLEAN", "Accept that whoever reaches the ports can read and change everything."),
    ADVERTISE("HOST[:PORT]", "What clients are told to connect to. Default: the bound address, or the host's name."),
    LISTENER(
            "name=NAME,port=PORT,...",
            "A further port for clients, also with bind=ADDRESS, advertise=HOST[:PORT], tls=on|off and http=on|off."
                    + " Repeatable."),
    PEER_ADVERTISE("HOST[:PORT]", "What other nodes are told to connect to. Default: as for --advertise."),
    SEEDS("HOST[:PORT],...", "Peer addresses: join their cluster, or form it with them. Default: form one alone."),
    JOIN("HOST[:PORT],...", "The peer addresses of any members of a cluster to join. Never forms one."),
    CLUSTER_NAME("NAME", "What --cluster and joining nodes are checked against. Default: headrace."),
    RACK("NAME", "The rack or zone that this node is in. Default: none."),
    ADMIN_PASSWORD_FILE("FILE", "Require logins in the whole cluster. The first time, make admin with this password."),
    LOG_FORMAT("text|json", "How the log on standard error is written. Default: text."),
    CONFIG("FILE", "A properties file of options and settings.");

    final String label;
    final String description;

    StartOption(String label, String description) {
        this.label = label;
        this.description = description;
    }

    String key() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    String flag() {
        return "--" + key();
    }

    String variable() {
        return Variables.PREFIX + name();
    }
}
