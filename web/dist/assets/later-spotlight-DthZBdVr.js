import{aX as o}from"./index-Blst6-Ah.js";const t=o(null);export{t as s};
