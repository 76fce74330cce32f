// Where this device is, if the browser will say.
import { Refusal } from "../connection/connection";

/** Well inside the time that a host waits for an answer. */
const PATIENCE_MS = 25_000;

export function locate(): Promise<GeolocationPosition> {
  return new Promise((resolve, reject) => {
    const lost = () => reject(new Refusal("unavailable", "The browser could not find its location."));
    const blocked = () =>
      reject(new Refusal("forbidden", "The browser blocks location for this app.", "Allow it in the site's settings."));
    // The browser's own limit doesn't run while it asks the owner, or while the tab is hidden.
    setTimeout(lost, PATIENCE_MS);
    navigator.geolocation.getCurrentPosition(
      resolve,
      (error) => (error.code === error.PERMISSION_DENIED ? blocked() : lost()),
      { enableHighAccuracy: true, maximumAge: 30_000, timeout: PATIENCE_MS },
    );
  });
}
