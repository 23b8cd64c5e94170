package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.Fields.fields;
import static dev.headrace.systemtests.differential.Request.request;
import static org.apache.kafka.common.protocol.ApiKeys.ALTER_CLIENT_QUOTAS;
import static org.apache.kafka.common.protocol.ApiKeys.DESCRIBE_CLIENT_QUOTAS;

import java.util.List;

/** AlterClientQuotas and DescribeClientQuotas. Every quota has a name of its scenario's, so it holds nobody back. */
final class QuotaScenarios {
    private static final String USER = "user";
    private static final String CLIENT = "client-id";
    private static final String PRODUCE = "producer_byte_rate";
    private static final String FETCH = "consumer_byte_rate";

    private QuotaScenarios() {}

    private static Fields part(String type, String name) {
        return fields("entityType: ?, entityName: ?", type, name);
    }

    private static Fields set(String key, double value) {
        return fields("key: ?, value: ?", key, value);
    }

    private static Fields remove(String key) {
        return fields("key: ?, remove: true", key);
    }

    private static Fields entry(List<Fields> entity, Fields... ops) {
        return fields("entity: ?, ops: ?", entity, List.of(ops));
    }

    private static Request alter(List<Fields> entity, Fields... ops) {
        return request(ALTER_CLIENT_QUOTAS, "entries: [?]", entry(entity, ops));
    }

    private static Fields match(String type, int matchType, String name) {
        return fields("entityType: ?, matchType: ?, match: ?", type, matchType, name);
    }

    private static Request describe(Fields... components) {
        return request(DESCRIBE_CLIENT_QUOTAS, "components: ?", List.of(components));
    }

    /** Kafka replies to a change before its broker has heard of it. */
    private static void awaitEntries(Script s, Request request, int count) {
        s.await(request, reply -> reply.json().path("entries").size() == count);
    }

    @Scenario({DESCRIBE_CLIENT_QUOTAS, ALTER_CLIENT_QUOTAS})
    static void filters(Script s) {
        String user = s.name("u");
        String client = s.name("c");
        Fields ofUser = match(USER, 0, user);
        s.compare("none yet", describe(ofUser));
        s.compare("set for a client", alter(List.of(part(CLIENT, client)), set(FETCH, 1)));
        s.compare("set for a user", alter(List.of(part(USER, user)), set(PRODUCE, 2), set(FETCH, 3)));
        s.compare("set for its default client", alter(List.of(part(USER, user), part(CLIENT, null)), set(FETCH, 4)));
        awaitEntries(s, describe(ofUser), 2);

        s.compare("strictly the user", describe(ofUser).with("strict: true"));
        s.compare("the client", describe(match(CLIENT, 0, client)));
        s.compare("the default client", describe(ofUser, match(CLIENT, 1, null)));
        s.compare("any client", describe(ofUser, match(CLIENT, 2, null)));
        s.compare("another client", describe(ofUser, match(CLIENT, 0, client)));
        s.compare("an empty name", describe(ofUser, match(CLIENT, 0, "")));
        s.compare("strictly nothing", describe().with("strict: true"));
        s.compare("an address", describe(match("ip", 0, "127.0.0.1")));

        s.compare("remove one rate", alter(List.of(part(USER, user)), remove(PRODUCE)));
        s.compare("dry run", alter(List.of(part(USER, user)), set(PRODUCE, 9)).with("validateOnly: true"));
        s.compare("remove the last", alter(List.of(part(USER, user), part(CLIENT, null)), remove(FETCH)));
        awaitEntries(s, describe(ofUser), 1);
        s.compare("what is left", describe(ofUser));
    }

    @Scenario(DESCRIBE_CLIENT_QUOTAS)
    static void badFilters(Script s) {
        s.compare("no type", describe(match("", 2, null)));
        s.compare("unknown type", describe(match("group", 2, null)));
        s.compare("a type twice", describe(match(USER, 0, "a"), match(USER, 1, null)));
        s.compare("exact without a name", describe(match(USER, 0, null)));
        s.compare("default with a name", describe(match(USER, 1, "a")));
        s.compare("any with a name", describe(match(USER, 2, "a")));
        s.compare("unknown match", describe(match(USER, 3, null)));
        s.compare("address and user", describe(match("ip", 2, null), match(USER, 2, null)));
    }

    @Scenario(ALTER_CLIENT_QUOTAS)
    static void badChanges(Script s) {
        List<Fields> user = List.of(part(USER, s.name("u")));
        s.compare("no entries", request(ALTER_CLIENT_QUOTAS, ""));
        s.compare("no changes", alter(user));
        s.compare("no entity", alter(List.of(), set(FETCH, 1)));
        s.compare("unknown type", alter(List.of(part("group", "g")), set(FETCH, 1)));
        s.compare("empty name", alter(List.of(part(USER, "")), set(FETCH, 1)));
        s.compare("a rate for an address", alter(List.of(part("ip", "127.0.0.1")), set(FETCH, 1)));
        s.compare("unknown key", alter(user, set("speed", 1)));
        s.compare("remove what is not set", alter(user, remove(FETCH), remove("request_percentage")));
        s.compare("a key twice", alter(user, set(FETCH, 1), set(FETCH, 2)));
        for (double rate : new double[] {0, -1, 1.5, 1e19, Long.MAX_VALUE}) {
            s.compare("a rate of " + rate, alter(user, set(FETCH, rate)));
        }
        s.compare(
                "an entity twice",
                request(
                        ALTER_CLIENT_QUOTAS,
                        "entries: [?, ?]",
                        entry(user, set(FETCH, 1)),
                        entry(user, remove(FETCH))));
    }

    @Scenario(ALTER_CLIENT_QUOTAS)
    static void notEnforced(Script s) {
        List<Fields> user = List.of(part(USER, s.name("u")));
        s.compare("request time", alter(user, set("request_percentage", 50)));
        s.compare("mutations", alter(user, set("controller_mutation_rate", 50)));
        s.compare(
                "connections",
                alter(List.of(part("ip", "127.0.0.1")), set("connection_creation_rate", 50))
                        .with("validateOnly: true"));
    }
}
