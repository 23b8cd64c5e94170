package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.Need.cluster;
import static dev.headrace.systemtests.differential.Need.group;
import static dev.headrace.systemtests.differential.Need.topic;
import static org.apache.kafka.common.acl.AclOperation.ALTER;
import static org.apache.kafka.common.acl.AclOperation.ALTER_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;

import java.util.List;

/** An HTTP route, a body for it in which NAME is a topic's name, and the rights that the manual says it takes. */
record GuardedRoute(String route, String body, List<Need> needs) {
    private static final String GROUP = "/groups/{group}";
    private static final String CLAIM = GROUP + "/claims/{topic}/{partition}";

    static final List<GuardedRoute> TABLE = List.of(
            new GuardedRoute("GET /metrics", "", List.of(cluster(DESCRIBE))),
            row("GET", "/whoami", ""),
            row("POST", "/tokens", ""),
            row("POST", "/tokens/revoke", "", cluster(ALTER)),
            row("GET", "/cluster", "", cluster(DESCRIBE)),
            row("GET", "/cluster/settings", "", cluster(DESCRIBE_CONFIGS)),
            row("POST", "/cluster/settings", "", cluster(ALTER_CONFIGS)),
            row("GET", "/audit", "", cluster(DESCRIBE)),
            row("GET", "/report", "", cluster(DESCRIBE)),
            row("GET", "/nodes", "", cluster(DESCRIBE)),
            row("GET", "/nodes/{node}/can-stop", "", cluster(DESCRIBE)),
            row("GET", "/nodes/{node}/report", "", cluster(DESCRIBE)),
            row("GET", "/nodes/{node}/removal", "", cluster(DESCRIBE)),
            row("POST", "/nodes/{node}/drain", "", cluster(ALTER)),
            row("POST", "/nodes/{node}/resume", "", cluster(ALTER)),
            row("POST", "/nodes/remove", "", cluster(ALTER)),
            row("POST", "/nodes/cancel-removal", "", cluster(ALTER)),
            row("POST", "/nodes/heal", "", cluster(ALTER)),
            row("POST", "/nodes/forget", "", cluster(ALTER)),
            row("GET", "/flow-rules", "", cluster(DESCRIBE_CONFIGS)),
            row("PUT", "/flow-rules/{rule}", "", cluster(ALTER_CONFIGS)),
            row("POST", "/flow-rules/{rule}/enable", "", cluster(ALTER_CONFIGS)),
            row("POST", "/flow-rules/{rule}/disable", "", cluster(ALTER_CONFIGS)),
            row("DELETE", "/flow-rules/{rule}", "", cluster(ALTER_CONFIGS)),
            row("GET", "/cluster/usage", "", cluster(DESCRIBE)),
            row("GET", "/users", "", cluster(DESCRIBE)),
            row("PUT", "/users/{user}", "", cluster(ALTER)),
            row("DELETE", "/users/{user}", "", cluster(ALTER)),
            row("GET", "/acls", "", cluster(DESCRIBE)),
            row("POST", "/acls", "", cluster(ALTER)),
            row("POST", "/acls/delete", "", cluster(ALTER)),
            row("GET", "/topics", "", topic(DESCRIBE)),
            row("POST", "/topics", "{'name': 'NAME'}", topic(CREATE)),
            row("GET", "/topics/{topic}", "", topic(DESCRIBE)),
            row("DELETE", "/topics/{topic}", "", topic(DELETE)),
            row("GET", "/topics/{topic}/settings", "", topic(DESCRIBE_CONFIGS)),
            row("POST", "/topics/{topic}/settings", "{'unset': ['segment.ms']}", topic(ALTER_CONFIGS)),
            row("POST", "/topics/{topic}/partitions", "{'total': 9}", topic(ALTER)),
            row("POST", "/topics/{topic}/records/search", "{'from': 'earliest'}", topic(READ)),
            row("POST", "/topics/{topic}/records", "{'value': {'text': 'a'}}", topic(WRITE)),
            row("GET", GROUP + "/lag", "", group(DESCRIBE)),
            row("GET", "/views", "", topic(DESCRIBE_CONFIGS)),
            row("POST", "/views", "{'name': 'NAME-view', 'source': 'NAME', 'tags': ['a']}", topic(CREATE), topic(READ)),
            row("GET", "/views/{view}", "", topic(DESCRIBE_CONFIGS)),
            row("DELETE", "/views/{view}", "", topic(DELETE)),
            row("GET", "/groups", "", group(DESCRIBE)),
            row("GET", GROUP, "", group(DESCRIBE)),
            row("DELETE", GROUP, "", group(DELETE)),
            row("GET", GROUP + "/flow", "", group(DESCRIBE)),
            row("POST", GROUP + "/seek", "{'to': 'earliest'}", group(ALTER_CONFIGS), topic(DESCRIBE)),
            row("POST", GROUP + "/pause", "{'topics': ['NAME']}", group(ALTER_CONFIGS), topic(DESCRIBE)),
            row("POST", GROUP + "/resume", "", group(ALTER_CONFIGS)),
            row("POST", GROUP + "/policy", "{'minMembers': 2}", group(ALTER_CONFIGS)),
            row("PUT", GROUP + "/members/{member}", "{'topics': [{'name': 'NAME'}]}", group(READ), topic(READ)),
            row("POST", GROUP + "/members/{member}/heartbeat", "", group(READ)),
            row("DELETE", GROUP + "/members/{member}", "", group(READ)),
            row("GET", GROUP + "/partitions", "", group(DESCRIBE)),
            row("PUT", CLAIM, "{'member': 'm'}", group(READ), topic(READ)),
            row("POST", CLAIM + "/commit", "{'member': 'm', 'token': 1, 'offset': 0}", group(READ), topic(READ)),
            row("DELETE", CLAIM, "", group(READ)));

    private static GuardedRoute row(String method, String path, String body, Need... needs) {
        return new GuardedRoute(method + " /api/v1" + path, body, List.of(needs));
    }
}
