import{bb as o}from"./index-WMsYHVeq.js";const t=o(null);export{t as s};
