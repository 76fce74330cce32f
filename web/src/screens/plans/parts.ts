// The parts that show plans of external writes, none of which is in the first load.
import { later } from "../../ui/Later";

export const WaitingPlans = later(async () => (await import("./InboxPlans")).WaitingPlans);
export const Outgoing = later(async () => (await import("./InboxPlans")).Outgoing);
export const ItemPlans = later(async () => (await import("./ItemPlans")).ItemPlans);
export const PlanLink = later(async () => (await import("./PlanLink")).PlanLink);
